#include "lang/grammar.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "lang/arpa.h"
#include "lang/missing-words.h"
#include "lang/symbols.h"
#include "text/sentences.h"

namespace jebena {
namespace {

// The label of each of the `used` words, by its number; an epsilon if it has none.
std::vector<int> Labels(const SymbolTable& used, const SymbolTable& words, std::string_view file,
                        std::optional<int> unknown_label = std::nullopt) {
  std::vector<int> labels;
  std::set<std::string> missing;
  bool has_any = false;
  for (const auto& [number, word] : used.symbols()) {
    const bool is_unknown = unknown_label && word == kUnknownWord;
    labels.push_back(is_unknown ? *unknown_label : FindWord(words, word).value_or(kEpsilon));
    has_any |= labels.back() != kEpsilon;
    if (labels.back() == kEpsilon && !IsSentenceMark(word)) missing.insert(word);
  }
  Require(has_any || !missing.empty(), "{}: the file has no words", file);
  Require(has_any, "{}: the lexicon has none of these words: {}", file, QuoteSome(missing));
  if (!missing.empty()) {
    Warn("{}: left out the words that the lexicon lacks: {}", file, QuoteSome(missing));
  }
  return labels;
}

float ToCost(float log10) { return -std::numbers::ln10_v<float> * log10; }

class GrammarBuilder {
 public:
  GrammarBuilder(const NgramModel& model, std::vector<int> labels, int backoff_label)
      : model_(model), scorer_(model), labels_(std::move(labels)), backoff_label_(backoff_label) {}

  Wfst Build() && {
    const int start = model_.Find(NgramModel::kEmpty, NgramModel::kStartWord).value_or(0);
    const std::vector<bool> is_history = model_.AreHistories();
    for (int number = 0; number < model_.size(); ++number) {
      states_.push_back(is_history[number] || number == start ? graph_.AddState() : Wfst::kNoState);
    }
    graph_.start = states_[start];
    for (int number = 1; number < model_.size(); ++number) {
      const NgramModel::Ngram& ngram = model_[number];
      if (ngram.word == NgramModel::kEndWord) {
        graph_.states[states_[ngram.history]].final_cost = Cost(number);
      } else if (const int label = labels_[ngram.word]; label != kEpsilon) {
        AddArc(ngram.history, {label, label, Cost(number)}, number);
      }
      if (states_[number] != Wfst::kNoState) {
        AddArc(number, {backoff_label_, kEpsilon, ToCost(ngram.backoff)}, scorer_.SuffixOf(number));
      }
    }
    return std::move(graph_);
  }

 private:
  // Of an n-gram's last word. If it is only there as a history, that is what backing off gives.
  [[nodiscard]] float Cost(int number) const {
    return ToCost(scorer_.LogProbability(model_[number].history, model_[number].word));
  }

  // An n-gram that nothing follows has no state, so the arc backs off at once.
  void AddArc(int from, Wfst::Arc arc, int to) {
    for (; states_[to] == Wfst::kNoState; to = scorer_.SuffixOf(to)) {
      arc.cost += ToCost(model_[to].backoff);
    }
    arc.to = states_[to];
    graph_.states[states_[from]].arcs.push_back(arc);
  }

  const NgramModel& model_;
  NgramScorer scorer_;
  std::vector<int> labels_;
  int backoff_label_;
  std::vector<int> states_;  // By n-gram.
  Wfst graph_;
};

}  // namespace

Wfst GrammarFromNgrams(const NgramModel& model, const SymbolTable& words, int backoff_label) {
  std::vector<int> labels;
  for (const auto& [number, word] : model.words().symbols()) {
    labels.push_back(FindWord(words, word).value_or(kEpsilon));
  }
  return GrammarBuilder(model, std::move(labels), backoff_label).Build();
}

// Level by level, each state is first reached from the history that is its own without the last
// word.
std::optional<NgramModel> NgramsOfGrammar(const FlatWfst& grammar, const SymbolTable& words) {
  std::vector<int> roots;
  for (int state = 0; state < grammar.num_states(); ++state) {
    const auto backoffs = std::ranges::count(grammar.ArcsOf(state), kEpsilon, &Wfst::Arc::output);
    if (backoffs > 1) return std::nullopt;
    if (backoffs == 0) roots.push_back(state);
  }
  if (roots.size() != 1) return std::nullopt;

  NgramModel model;
  std::vector<bool> is_reached(grammar.num_states());
  std::vector<std::pair<int, int>> queue;  // States, with their histories.
  const auto reach = [&](int state, int history) {
    if (!is_reached[state]) queue.emplace_back(state, history);
    is_reached[state] = true;
  };
  const auto add = [&](int history, int word, float cost) {
    const int number = model.Extend(history, word);
    model[number].probability = -cost / std::numbers::ln10_v<float>;
    return number;
  };
  reach(roots.front(), NgramModel::kEmpty);
  const int start = model.Extend(NgramModel::kEmpty, NgramModel::kStartWord);
  model[start].probability = NgramModel::kLogOfZero;
  reach(grammar.start, start);
  for (size_t i = 0; i < queue.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    const auto [state, history] = queue[i];
    for (const Wfst::Arc& arc : grammar.ArcsOf(state)) {
      if (arc.output == kEpsilon) {
        model[history].backoff = -arc.cost / std::numbers::ln10_v<float>;
      } else {
        reach(arc.to, add(history, model.words().Add(words.SymbolOf(arc.output)), arc.cost));
      }
    }
    const float final_cost = grammar.final_costs[state];
    if (final_cost != kInfiniteCost) add(history, NgramModel::kEndWord, final_cost);
  }
  return model;
}

Wfst GrammarFromArpa(const std::string& path, const SymbolTable& words,
                     std::optional<int> unknown_label) {
  const std::optional<int> backoff = words.Find(kBackoffSymbol);
  if (!backoff) throw Error("words.txt lacks {}, the symbol for backing off", kBackoffSymbol);
  const NgramModel model = ReadArpa(path, VocabularyOf(words));
  Wfst graph =
      GrammarBuilder(model, Labels(model.words(), words, path, unknown_label), *backoff).Build();
  Require(std::ranges::any_of(graph.states, &Wfst::State::is_final),
          "{}: no sentence can end, since {} has no probability", path, kSentenceEnd);
  return graph;
}

Wfst GrammarFromWordList(const std::string& name, const SymbolTable& words) {
  SymbolTable listed;
  ForEachPlainSentence(name, VocabularyOf(words), [&](const Sentence& line) {
    for (const std::string& word : line) listed.Add(word);
  });
  std::vector<int> labels = Labels(listed, words, name);
  std::erase(labels, kEpsilon);
  Wfst::State loop{.final_cost = std::log1p(static_cast<float>(labels.size()))};
  for (const int label : labels) loop.arcs.push_back({label, label, loop.final_cost, 0});
  return {.start = 0, .states = {loop}};
}

}  // namespace jebena
