#include <gmock/gmock.h>

#include <cmath>

#include "base/random.h"
#include "fst/openfst-files.h"
#include "lang/const-arpa.h"
#include "lang/grammar.h"
#include "lang/ngram-estimator.h"
#include "lang/ngram-mixing.h"
#include "support/scratch-folder.h"

namespace jebena {
namespace {

using Sentence = std::vector<std::string>;

Sentence RandomSentence(Random& random, std::string_view letters) {
  Sentence words(random.Integer(1, 5));
  for (std::string& word : words) word = letters[random.Below(Size(letters))];
  return words;
}

NgramModel RandomModel(Random& random, int order, std::string_view letters) {
  NgramEstimator estimator(order);
  for (const char letter : letters) estimator.AddWord(std::string(1, letter));
  for (int i = 0; i < 12; ++i) estimator.AddSentence(RandomSentence(random, letters));
  return std::move(estimator).Estimate(Smoothing::kWittenBell);
}

SymbolTable Words() {
  SymbolTable words;
  for (const char* word : {"<eps>", "a", "b", "c", "d", "e", "<s>", "</s>"}) words.Add(word);
  return words;
}

double Probability(const NgramModel& model, const Sentence& history, const std::string& word) {
  const NgramScorer scorer(model);
  const auto id = [&](const std::string& name) { return model.words().Find(name).value_or(-2); };
  int state = scorer.After(NgramModel::kEmpty, NgramModel::kStartWord);
  for (const std::string& earlier : history) state = scorer.After(state, id(earlier));
  return std::pow(10.0, scorer.LogProbability(state, id(word)));
}

double Cost(const NgramModel& model, const Sentence& words) {
  double cost = -std::log(Probability(model, words, "</s>"));
  for (auto word = words.begin(); word != words.end(); ++word) {
    cost -= std::log(Probability(model, {words.begin(), word}, *word));
  }
  return cost;
}

double Cost(WordScorer& scorer, const Sentence& words) {
  WordScorer::Step step = scorer.Restart();
  double cost = step.cost;
  for (const std::string& word : words) {
    step =
        scorer.Advance(step.state, Words().Add(word)).value_or(WordScorer::Step{0, kInfiniteCost});
    cost += step.cost;
  }
  return cost + scorer.FinalCost(step.state);
}

TEST(MixNgrams, SumsToOneAndInterpolatesWhatEitherModelLists) {
  for (int seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const NgramModel base = RandomModel(random, 1 + seed % 3, "abcd");
    const NgramModel added = RandomModel(random, 3, "cde");
    const NgramModel mixed = MixNgrams(base, added, 0.3);
    for (int i = 0; i < 10; ++i) {
      const Sentence history = RandomSentence(random, "abcde");
      double sum = 0;
      for (const char* word : {"a", "b", "c", "d", "e", "</s>"})
        sum += Probability(mixed, history, word);
      ASSERT_NEAR(sum, 1, 1e-4);
    }
    for (const int number : mixed.by_order()[2]) {
      if (mixed[mixed[number].history].word != NgramModel::kStartWord) continue;
      const std::string& word = mixed.words().SymbolOf(mixed[number].word);
      EXPECT_NEAR(Probability(mixed, {}, word),
                  0.7 * Probability(base, {}, word) + 0.3 * Probability(added, {}, word), 1e-5);
    }
  }
}

TEST(NgramsOfGrammar, GivesTheModelBackAlsoFromOpenFstsTypeNgram) {
  const ScratchFolder folder;
  for (int seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const NgramModel model = RandomModel(random, 2 + seed % 3, "abcde");
    FlatWfst grammar = FlatWfst::From(GrammarFromNgrams(model, Words(), kEpsilon));
    grammar.SortArcs(&Wfst::Arc::input);
    const std::string bytes = WrittenByOpenFst(grammar.Unflattened(), {.type = FstType::kNgram});
    const auto stored = ReadObject<FlatWfst>(folder.Write("Gr.fst", bytes));
    EXPECT_THROW(ReadObject<FlatWfst>(folder.Write("cut", bytes.substr(0, bytes.size() - 1))),
                 Error);
    GrammarScorer original(grammar);
    GrammarScorer read(stored);
    const NgramModel recovered = NgramsOfGrammar(stored, Words()).value_or(NgramModel());
    for (int i = 0; i < 20; ++i) {
      const Sentence words = RandomSentence(random, "abcde");
      ASSERT_NEAR(Cost(read, words), Cost(original, words), 1e-3);
      ASSERT_NEAR(Cost(recovered, words), Cost(model, words), 1e-3);
    }
  }
}

TEST(NgramsOfGrammar, RefusesAGrammarThatDoesNotBackOff) {
  EXPECT_FALSE(NgramsOfGrammar(FlatWfst::From({0, {{{{1, 1, 0, 1}}}, {{}, 0}}}), Words()));
}

TEST(ConstArpa, ScoresAsItsModelAndGivesThatBack) {
  const ScratchFolder folder;
  for (int order = 1; order <= 4; ++order) {
    Random random(order);
    const NgramModel model = RandomModel(random, order, "abcd");
    std::vector<int> labels;
    for (const auto& [number, word] : model.words().symbols()) labels.push_back(Words().Add(word));
    WriteConstArpa(folder.Path("G.carpa"), model, labels, {6, 7});
    for (const std::string& name :
         {folder.Path("G.carpa"), "cat " + folder.Path("G.carpa") + " |"}) {
      ConstArpa stored(name);
      const NgramModel recovered = stored.ToNgramModel(Words());
      for (int i = 0; i < 20; ++i) {
        const Sentence words = RandomSentence(random, "abcd");
        ASSERT_NEAR(Cost(stored, words), Cost(model, words), 1e-4);
        ASSERT_NEAR(Cost(recovered, words), Cost(model, words), 1e-4);
      }
      EXPECT_FALSE(stored.Advance(stored.Restart().state, Words().Add("e")));
    }
  }
}

}  // namespace
}  // namespace jebena
