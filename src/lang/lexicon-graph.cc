#include "lang/lexicon-graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "lang/symbols.h"

namespace jebena {
namespace {

// Words leave from kBetweenWords, in order. They return to it directly or through optional silence.
constexpr int kBetweenWords = 1;
constexpr int kBeforeSilence = 2;
constexpr int kBetweenPieces = 3;  // Only where there are pieces.

// Ends homophones, and pronunciations that begin another, with #1, #2 and so on. A string of phones
// then spells at most one string of words.
std::vector<LexiconEntry> Disambiguate(std::vector<LexiconEntry> entries, SymbolTable& phones) {
  std::map<std::vector<int>, std::vector<LexiconEntry*>> by_phones;
  for (LexiconEntry& entry : entries) by_phones[entry.phones].push_back(&entry);
  for (auto group = by_phones.begin(); group != by_phones.end(); ++group) {
    const auto& [spelling, homophones] = *group;
    const auto next = std::next(group);
    const bool is_prefix = next != by_phones.end() && next->first.size() > spelling.size() &&
                           std::equal(spelling.begin(), spelling.end(), next->first.begin());
    if (homophones.size() == 1 && !is_prefix) continue;
    for (int number = 0; number < Size(homophones); ++number) {
      homophones[number]->phones.push_back(phones.Add(fmt::format("#{}", number + 1)));
    }
  }
  return entries;
}

// Equally likely homophones would tie, and leave the choice to rounding. So #2 costs a little, #3
// twice that, and so on.
void RankHomophones(Wfst& graph, int first_disambig_symbol) {
  constexpr float kStep = 0.02;  // Well above the rounding of costs in a decoding graph.
  ForEachArc(graph, [&](Wfst::Arc& arc) {
    arc.cost += kStep * static_cast<float>(std::max(arc.input - first_disambig_symbol, 0));
  });
}

// Whether a word's cost depends on silence before it. Then words also leave from one more state.
bool HasCorrections(const std::vector<LexiconEntry>& entries) {
  return std::ranges::any_of(entries, [](const LexiconEntry& entry) {
    return entry.weights.after_silence != entry.weights.after_word;
  });
}

int StateAfterSilence(const std::vector<LexiconEntry>& entries, const SymbolTable& words) {
  if (!HasCorrections(entries)) return kBetweenWords;
  return (words.Find(kSpellingSymbol) ? kBetweenPieces : kBeforeSilence) + 1;
}

// Unlike -log(1), it is not a negative zero.
float CostOf(float probability) { return 0 - std::log(probability); }

}  // namespace

Wfst LexiconGraph(const std::vector<LexiconEntry>& entries, const SymbolTable& words,
                  float silence_probability) {
  Wfst graph{.start = 0, .states = std::vector<Wfst::State>(kBeforeSilence + 1)};
  if (words.Find(kSpellingSymbol)) graph.AddState();
  const int after_silence = StateAfterSilence(entries, words);
  if (after_silence != kBetweenWords) graph.AddState();
  graph.states[kBetweenWords].final_cost = graph.states[after_silence].final_cost = 0;

  using Ends = std::vector<std::pair<int, float>>;  // States, and the costs of passing them.
  const auto connect = [&](const Ends& sources, int input, int output, const Ends& targets) {
    for (const auto& [from, cost] : sources) {
      for (const auto& [to, more] : targets) {
        graph.states[from].arcs.push_back({input, output, cost + more, to});
      }
    }
  };
  const auto after_word = [&](std::optional<float> own_probability) -> Ends {
    if (silence_probability == 0) return {{kBetweenWords, 0}};
    const float probability = own_probability.value_or(silence_probability);
    return {{kBetweenWords, -std::log1p(-probability)}, {kBeforeSilence, CostOf(probability)}};
  };
  const auto before_word = [&](const PronunciationWeights& weights) {
    Ends sources = {{kBetweenWords, CostOf(weights.probability * weights.after_word)}};
    if (after_silence == kBetweenWords) return sources;
    sources.emplace_back(after_silence, CostOf(weights.probability * weights.after_silence));
    return sources;
  };

  connect({{graph.start, 0}}, kEpsilon, kEpsilon, after_word(std::nullopt));
  for (const LexiconEntry& entry : entries) {
    Ends sources = {{kBeforeSilence, 0}};
    Ends targets = {{after_silence, 0}};
    if (entry.word != kEpsilon) {
      const WordPiece piece = WordPiece::Of(words, entry.word);
      const Ends inside = {{kBetweenPieces, 0}};
      sources = piece.begins_word() ? before_word(entry.weights) : inside;
      targets = piece.ends_word() ? after_word(entry.weights.silence_after) : inside;
    }
    int output = entry.word;
    for (int place = 0; place + 1 < Size(entry.phones); ++place) {
      const Ends next = {{graph.AddState(), 0}};
      connect(std::exchange(sources, next), entry.phones[place], std::exchange(output, 0), next);
    }
    connect(sources, entry.phones.back(), output, targets);
  }
  return graph;
}

Wfst DisambiguatedLexiconGraph(const std::vector<LexiconEntry>& entries, const SymbolTable& words,
                               float silence_probability, SymbolTable& phones) {
  const int backoff = phones.Add(kBackoffSymbol);
  Wfst graph = LexiconGraph(Disambiguate(entries, phones), words, silence_probability);
  RankHomophones(graph, backoff + 1);
  const auto let_through = [&](std::string_view symbol, int state) {
    const int word = words.Find(symbol).value_or(kEpsilon);
    graph.states[state].arcs.push_back({phones.Add(symbol), word, 0, state});
  };
  const bool spells = words.Find(kSpellingSymbol).has_value();
  for (const int state : std::set{kBetweenWords, StateAfterSilence(entries, words)}) {
    let_through(kBackoffSymbol, state);
    if (spells) let_through(kSpellingSymbol, state);
  }
  if (spells) let_through(kBackoffSymbol, kBetweenPieces);
  return graph;
}

}  // namespace jebena
