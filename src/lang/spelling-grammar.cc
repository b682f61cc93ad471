#include "lang/spelling-grammar.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "fst/spelled-words.h"
#include "lang/grammar.h"
#include "lang/symbols.h"

namespace jebena {
namespace {

// Each letter has the number of its piece that begins a word.
SymbolTable LettersOf(const SymbolTable& words) {
  SymbolTable letters;
  for (const auto& [id, symbol] : words.symbols()) {
    const WordPiece piece = WordPiece::Parse(symbol);
    if (piece.position == WordPosition::kBegin) letters.Insert(piece.text, id);
    if (symbol == kBackoffSymbol) letters.Insert(symbol, id);
  }
  return letters;
}

const Wfst::Arc* FindArc(const Wfst::State& state, int input) {
  const auto arc = std::ranges::find(state.arcs, input, &Wfst::Arc::input);
  return arc == state.arcs.end() ? nullptr : &*arc;
}

// Of ending the sentence at a state, if need be by backing off.
float EndCost(const Wfst& grammar, int state, int backoff) {
  const Wfst::State& here = grammar.states[state];
  const Wfst::Arc* arc = FindArc(here, backoff);
  return here.is_final() || arc == nullptr ? here.final_cost
                                           : arc->cost + EndCost(grammar, arc->to, backoff);
}

// Where an unknown word leads when nothing is known of what came before it.
std::optional<int> StateAfterUnknownWord(const Wfst& grammar, int backoff, int spelling) {
  int unigrams = grammar.start;
  while (const Wfst::Arc* arc = FindArc(grammar.states[unigrams], backoff)) unigrams = arc->to;
  const Wfst::Arc* arc = FindArc(grammar.states[unigrams], spelling);
  return arc != nullptr ? std::optional(arc->to) : std::nullopt;
}

}  // namespace

Wfst GrammarWithSpelling(const std::string& words_arpa, const std::string& letters_arpa,
                         const SymbolTable& words) {
  const std::optional<int> spelling = words.Find(kSpellingSymbol);
  const std::optional<int> backoff = words.Find(kBackoffSymbol);
  if (!spelling || !backoff) throw Error("words.txt has no letters; use make-lang --spelling=true");
  Wfst grammar = GrammarFromArpa(words_arpa, words, spelling);
  const std::optional<int> exit = StateAfterUnknownWord(grammar, *backoff, *spelling);
  if (!exit)
    throw Error("{}: it has no unigram {} for the words to spell", words_arpa, kUnknownWord);
  const SymbolTable letters = LettersOf(words);
  const Wfst speller = GrammarFromArpa(letters_arpa, letters);

  const int offset = Size(grammar.states);
  ForEachArc(grammar, [&](Wfst::Arc& arc) {
    if (arc.input == *spelling) arc = {*spelling, kEpsilon, arc.cost, offset + speller.start};
  });
  // A letter is offered in every position. The lexicon lets only the right ones through.
  for (const Wfst::State& state : speller.states) {
    std::vector<Wfst::Arc>& arcs = grammar.states.emplace_back().arcs;
    for (const Wfst::Arc& arc : state.arcs) {
      if (arc.input == *backoff) {
        arcs.push_back({*backoff, kEpsilon, arc.cost, offset + arc.to});
        continue;
      }
      const auto add = [&](WordPosition position, float arc_cost, int to) {
        const std::string symbol = WordPiece{letters.SymbolOf(arc.input), position}.Symbol();
        const std::optional<int> label = words.Find(symbol);
        if (!label) throw Error("words.txt lacks the piece {}", symbol);
        arcs.push_back({*label, *label, arc_cost, to});
      };
      add(WordPosition::kBegin, arc.cost, offset + arc.to);
      add(WordPosition::kInternal, arc.cost, offset + arc.to);
      add(WordPosition::kEnd, arc.cost + EndCost(speller, arc.to, *backoff), *exit);
    }
  }
  return grammar;
}

}  // namespace jebena
