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
      : model_(model),
        suffixes_(model.Suffixes()),
        labels_(std::move(labels)),
        backoff_label_(backoff_label) {}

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
        AddArc(number, {backoff_label_, kEpsilon, ToCost(ngram.backoff)}, suffixes_[number]);
      }
    }
    return std::move(graph_);
  }

 private:
  // Of an n-gram's last word. If it is only there as a history, that is what backing off gives.
  [[nodiscard]] float Cost(int number) const {
    float log10 = 0;
    for (int history = model_[number].history;; history = suffixes_[history]) {
      const std::optional<int> found = model_.Find(history, model_[number].word);
      if (const auto probability = found ? model_[*found].probability : std::nullopt) {
        return ToCost(log10 + *probability);
      }
      if (history == NgramModel::kEmpty) return kInfiniteCost;
      log10 += model_[history].backoff;
    }
  }

  // An n-gram that nothing follows has no state, so the arc backs off at once.
  void AddArc(int from, Wfst::Arc arc, int to) {
    for (; states_[to] == Wfst::kNoState; to = suffixes_[to]) {
      arc.cost += ToCost(model_[to].backoff);
    }
    arc.to = states_[to];
    graph_.states[states_[from]].arcs.push_back(arc);
  }

  const NgramModel& model_;
  std::vector<int> suffixes_;
  std::vector<int> labels_;
  int backoff_label_;
  std::vector<int> states_;  // By n-gram.
  Wfst graph_;
};

}  // namespace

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
