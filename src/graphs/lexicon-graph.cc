#include "graphs/lexicon-graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "graphs/symbols.h"

namespace jebena {
namespace {

// Words leave from kBetweenWords, in order. They return to it directly or through optional silence.
constexpr int kBetweenWords = 1;
constexpr int kBeforeSilence = 2;
constexpr int kBetweenPieces = 3;  // Only where there are pieces.

// Ends homophones, and pronunciations that begin another, with #1, #2 and so on. A string of phones
// then spells at most one string of words.
std::vector<Pronunciation> Disambiguate(std::vector<Pronunciation> entries, SymbolTable& phones) {
  std::map<std::vector<int>, std::vector<Pronunciation*>> by_phones;
  for (Pronunciation& entry : entries) by_phones[entry.phones].push_back(&entry);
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
void RankHomophones(Wfst& graph, int first_disambiguator) {
  constexpr float kStep = 0.02;  // Well above the rounding of costs in a decoding graph.
  for (Wfst::State& state : graph.states) {
    for (Wfst::Arc& arc : state.arcs) {
      arc.cost += kStep * static_cast<float>(std::max(arc.input - first_disambiguator, 0));
    }
  }
}

}  // namespace

Wfst LexiconGraph(const std::vector<Pronunciation>& entries, const SymbolTable& words,
                  float silence_probability) {
  Wfst graph{.start = 0, .states = std::vector<Wfst::State>(kBeforeSilence + 1)};
  if (words.Find(kSpellingSymbol)) graph.AddState();
  const auto end_word = [&](int from, int input, int output) {
    std::vector<Wfst::Arc>& arcs = graph.states[from].arcs;
    arcs.push_back({input, output, -std::log1p(-silence_probability), kBetweenWords});
    if (silence_probability == 0) return;
    arcs.push_back({input, output, -std::log(silence_probability), kBeforeSilence});
  };
  end_word(graph.start, kEpsilon, kEpsilon);
  graph.states[kBetweenWords].final_cost = 0;
  for (const Pronunciation& entry : entries) {
    const bool is_word = entry.word != kEpsilon;
    const Piece piece = Piece::Of(words, entry.word);
    int from = !is_word ? kBeforeSilence : piece.begins_word() ? kBetweenWords : kBetweenPieces;
    int output = entry.word;
    for (int place = 0; place + 1 < Size(entry.phones); ++place) {
      const int to = graph.AddState();
      graph.states[from].arcs.push_back({entry.phones[place], std::exchange(output, 0), 0, to});
      from = to;
    }
    if (is_word && piece.ends_word()) {
      end_word(from, entry.phones.back(), output);
    } else {
      const int to = is_word ? kBetweenPieces : kBetweenWords;
      graph.states[from].arcs.push_back({entry.phones.back(), output, 0, to});
    }
  }
  return graph;
}

Wfst DisambiguatedLexiconGraph(const std::vector<Pronunciation>& entries, const SymbolTable& words,
                               float silence_probability, SymbolTable& phones) {
  const int backoff = phones.Add(kBackoffSymbol);
  Wfst graph = LexiconGraph(Disambiguate(entries, phones), words, silence_probability);
  RankHomophones(graph, backoff + 1);
  const auto let_through = [&](std::string_view symbol, int state) {
    const int word = words.Find(symbol).value_or(kEpsilon);
    graph.states[state].arcs.push_back({phones.Add(symbol), word, 0, state});
  };
  let_through(kBackoffSymbol, kBetweenWords);
  if (words.Find(kSpellingSymbol)) {
    let_through(kBackoffSymbol, kBetweenPieces);
    let_through(kSpellingSymbol, kBetweenWords);
  }
  return graph;
}

}  // namespace jebena
