#include <gmock/gmock.h>

#include <set>

#include "base/random.h"
#include "lang/decoding-graph.h"
#include "lang/grammar.h"
#include "lang/graph-recovery.h"
#include "lang/grapheme-to-phoneme.h"
#include "lang/lookahead-graphs.h"
#include "lang/ngram-estimator.h"

namespace jebena {
namespace {

using Node = Tree::Node;
using Entries = std::set<std::pair<int, std::vector<int>>>;

constexpr int kPlainPhones = 4;
constexpr int kWords = 12;

// Each plain phone has a root of its own, which asks about the plain phones beside it.
Node RandomRoot(Random& random, const WordBoundaries& boundaries, int key, int& pdfs) {
  if (key < 0) {
    return {.kind = Node::Kind::kTable,
            .key = Node::kPdfClassKey,
            .children = {{Node::Kind::kLeaf, pdfs++}, {Node::Kind::kLeaf, pdfs++}}};
  }
  Node node{.kind = Node::Kind::kSplit, .key = key};
  for (const auto& [position, phone] : boundaries.FormsOf(random.Integer(2, kPlainPhones))) {
    node.yes.push_back(phone);
  }
  for (int i = 0; i < 2; ++i)
    node.children.push_back(RandomRoot(random, boundaries, key - 2, pdfs));
  return node;
}

struct Language {
  Language(Random& random, int width)
      : tree(RandomTree(random, width)), model(TransitionModel::FromTree(tree, ChainTopology())) {
    words.Add("<eps>");
    for (int word = 1; word <= kWords; ++word) {
      words.Add(std::to_string(word));
      for (int left = random.Integer(1, 2); left > 0; --left) {
        std::vector<int> plain(random.Integer(1, 3));  // So that there are homophones.
        for (int& phone : plain) phone = random.Integer(2, kPlainPhones);
        lexicon.push_back({{word, word, boundaries.InWord(plain)}});
      }
    }
    words.Add("#0");
  }

  [[nodiscard]] Tree RandomTree(Random& random, int width) const {
    Node root{.kind = Node::Kind::kTable, .key = 1, .children = {{}}};
    for (int plain = 1, pdfs = 0; plain <= kPlainPhones; ++plain) {
      root.children.insert(root.children.end(), boundaries.FormsOf(plain).size(),
                           RandomRoot(random, boundaries, width == 3 ? 2 : 0, pdfs));
    }
    return {width, 1, std::move(root)};
  }

  [[nodiscard]] Topology ChainTopology() const {
    std::map<int, int> hmm_numbers;
    for (const int phone : boundaries.Phones()) hmm_numbers[phone] = 0;
    return {{{{0, 1, {{0, 0.5}, {1, 0.5}}}, {}}}, hmm_numbers};
  }

  [[nodiscard]] FlatWfst Hclg(Random& random) const {
    NgramEstimator estimator(2);
    for (int word = 1; word <= kWords; ++word) {
      estimator.AddSentence({std::to_string(word), std::to_string(random.Integer(1, kWords))});
    }
    SymbolTable phones;
    const int last = boundaries.Phones().back();
    phones.Insert("last", last);
    const Wfst l = DisambiguatedLexiconGraph(lexicon, words, 0.5, phones);
    std::set<int> disambig_symbols;
    for (int symbol = last + 1; symbol < phones.next_number(); ++symbol)
      disambig_symbols.insert(symbol);
    const Wfst g =
        GrammarFromNgrams(std::move(estimator).Estimate(Smoothing::kWittenBell), words, kWords + 1);
    return FlatWfst::From(MakeDecodingGraph(MakeLg(l, g), disambig_symbols, tree, model, {}));
  }

  WordBoundaries boundaries = WordBoundaries::ForPlainPhones(kPlainPhones);
  Tree tree;
  TransitionModel model;
  SymbolTable words;
  std::vector<LexiconEntry> lexicon = {{{.phones = {1}}}};
};

template <class Lexicon>
Entries EntriesOf(const Lexicon& lexicon) {
  Entries entries;
  for (const Pronunciation& entry : lexicon) entries.emplace(entry.word, entry.phones);
  return entries;
}

TEST(Recovery, FindsTheLexiconAndATreeThatMakesTheSameGraph) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Language language(random, 2 + seed % 2);
    const auto& [boundaries, tree, model, words, lexicon] = language;
    const FlatWfst hcl = MakeHcl(lexicon, tree, model);
    const FlatWfst graph = seed % 4 < 2 ? hcl : language.Hclg(random);
    RequireWholeWords(graph, model, boundaries);
    ASSERT_EQ(EntriesOf(RecoverLexicon(graph, model, boundaries)), EntriesOf(lexicon));
    const Tree recovered = RecoverTree(graph, model, boundaries);
    EXPECT_EQ(recovered.context_width(), tree.context_width());
    EXPECT_EQ(recovered.NumPdfs(), tree.NumPdfs());
    ASSERT_EQ(MakeHcl(lexicon, recovered, model).Unflattened(), hcl.Unflattened());
  }
}

TEST(Recovery, LeavesOutAWordThatIsALoopOverPhones) {
  Random random(0);
  const Language language(random, 2);
  const auto& [boundaries, tree, model, words, lexicon] = language;
  Wfst graph = MakeHcl(lexicon, tree, model).Unflattened();
  const int loop = Size(graph.states);
  graph.states.emplace_back();
  for (int id = 1; id <= model.num_ids(); ++id) {
    if (model.TransitionOf(id).is_self_loop) continue;
    const PhonePosition position = boundaries.PositionOf(model.TupleOf(id).phone);
    if (position == PhonePosition::kBegin) {
      graph.states[graph.start].arcs.push_back({id, kWords + 5, 0, loop});
    } else if (!BeginsUnit(position)) {
      graph.states[loop].arcs.push_back({id, kEpsilon, 0, EndsUnit(position) ? graph.start : loop});
    }
  }
  EXPECT_EQ(EntriesOf(RecoverLexicon(FlatWfst::From(graph), model, boundaries)),
            EntriesOf(lexicon));
}

TEST(Recovery, GuessesAnUnseenContextFromTheSamePhonesElsewhereInAWord) {
  Random random(0);
  Language language(random, 2);
  language.lexicon.resize(1);
  for (int phone = 2; phone <= kPlainPhones; ++phone) {
    language.lexicon.push_back({{phone, phone, language.boundaries.InWord(std::vector{phone})}});
  }
  const auto& [boundaries, tree, model, words, lexicon] = language;
  const Tree recovered = RecoverTree(MakeHcl(lexicon, tree, model), model, boundaries);
  for (int left = 2; left <= kPlainPhones; ++left) {
    for (int phone = 2; phone <= kPlainPhones; ++phone) {
      const std::vector<int> window = boundaries.InWord(std::vector{left, phone});
      EXPECT_EQ(recovered.Pdf(window, 0), tree.Pdf(window, 0));
    }
  }
}

TEST(Recovery, NoticesTheGraphOfAnotherModel) {
  Random random(0);
  const Language biphones(random, 2);
  const Language triphones(random, 3);
  EXPECT_THROW(RequireWholeWords(MakeHcl(biphones.lexicon, biphones.tree, biphones.model),
                                 triphones.model, triphones.boundaries),
               Error);
}

// c is soft before e, x is two phones, sh is one, and h alone is silent.
std::vector<int> ByRule(const std::string& word) {
  std::vector<int> phones;
  for (size_t i = 0; i < word.size(); ++i) {
    const char next = i + 1 < word.size() ? word[i + 1] : ' ';
    if (word[i] == 'c') {
      phones.push_back(next == 'e' ? 's' : 'k');
    } else if (word[i] == 'x') {
      phones.insert(phones.end(), {'k', 's'});
    } else if (word[i] != 'h') {
      phones.push_back(word[i] == 's' && next == 'h' ? 'S' : word[i]);
    }
  }
  return phones;
}

TEST(GraphemeToPhoneme, LearnsRulesOfSpellingWhateverTheCase) {
  Random random(0);
  std::map<std::string, std::vector<int>> lexicon;
  const auto new_word = [&] {
    std::string word;
    while (word.size() < 4 || lexicon.contains(word)) {
      word += std::array{"c", "x", "sh", "h", "s", "t", "m"}[random.Below(7)];
      word += "aeo"[random.Below(3)];
    }
    return word;
  };
  while (lexicon.size() < 300) {
    const std::string word = new_word();
    lexicon[word] = ByRule(word);
  }
  std::vector<GraphemeToPhoneme::Example> examples;
  examples.reserve(lexicon.size());
  for (const auto& [word, phones] : lexicon) examples.push_back({word, phones});
  const GraphemeToPhoneme guesser(examples);
  for (int i = 0; i < 50; ++i) {
    const std::string word = new_word();
    EXPECT_EQ(guesser.Guess(word), ByRule(word)) << word;
  }
  EXPECT_EQ(guesser.Guess("Cé-xa"), ByRule("cexa"));
  EXPECT_EQ(guesser.Guess("maz"), std::nullopt);
}

}  // namespace
}  // namespace jebena
