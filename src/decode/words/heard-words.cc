#include "decode/words/heard-words.h"

#include <algorithm>
#include <cmath>

#include "decode/best-path.h"
#include "decode/minimum-bayes-risk.h"
#include "fst/spelled-words.h"
#include "text/unicode.h"

namespace jebena {

std::vector<HeardWord> WrittenWords(std::span<const WordSegment> segments,
                                    const SymbolTable& symbols,
                                    std::span<const double> confidences) {
  std::vector<HeardWord> words;
  bool is_within_word = false;
  for (int i = 0; i < Size(segments); ++i) {
    const WordSegment& segment = segments[i];
    const WordPiece piece = WordPiece::Of(symbols, segment.word);
    if (!std::exchange(is_within_word, !piece.ends_word()))
      words.push_back({.start = static_cast<double>(segment.start)});
    HeardWord& word = words.back();
    word.text += piece.text;
    if (!piece.begins_word()) word.text = Nfc(word.text);  // Jamo become syllables.
    word.end = segment.start + segment.frames;
    if (!confidences.empty()) word.confidence = std::min(word.confidence, confidences[i]);
  }
  return words;
}

LatticeReader::LatticeReader(const TransitionModel& model, std::string_view align_lexicon,
                             std::string_view words)
    : model_(model),
      timer_(ReadPronunciations(align_lexicon)),
      symbols_(SymbolTable::Read(words)) {}

std::vector<HeardWord> LatticeReader::BestWords(const Lattice& lattice) const {
  const Path best = BestPath(lattice);
  const WordTimes times = timer_.Time(SplitToPhones(model_, best.weight.ids), best.words);
  std::vector<double> confidences;
  for (const TimedWord& word : DecodeMbr(lattice, {.improves_words = false}, best.words).words)
    confidences.push_back(word.confidence);
  confidences.resize(times.words.size());
  return WrittenWords(times.words, symbols_, confidences);
}

std::vector<HeardWord> GreedyWords(const Matrix& scores, const Tokens& tokens) {
  Require(scores.empty() || scores.cols() == tokens.size(),
          "it has {} outputs, but there are {} tokens", scores.cols(), tokens.size());
  std::vector<HeardWord> words;
  bool is_within_word = false;
  double letter_confidence = 1;  // The most of its frames.
  for (int t = 0, last = tokens.blank(); t < scores.rows(); ++t) {
    const std::span<const float> row = scores.Row(t);
    const auto best = static_cast<int>(std::ranges::max_element(row) - row.begin());
    if (best != last && !words.empty())
      words.back().confidence =
          std::min(words.back().confidence, std::exchange(letter_confidence, 1));
    if (tokens.IsWritten(best)) {
      if (!std::exchange(is_within_word, true)) words.push_back({.start = static_cast<double>(t)});
      if (best != last) words.back().text += tokens.NameOf(best);
      words.back().end = t + 1;
      double total = 0;
      for (const float score : row) total += std::exp(score - row[best]);
      letter_confidence = std::max(best == last ? letter_confidence : 0, 1 / total);
    }
    is_within_word &= tokens.NameOf(best) != Tokens::kSpace;
    last = best;
  }
  if (!words.empty())
    words.back().confidence = std::min(words.back().confidence, letter_confidence);
  for (HeardWord& word : words) word.text = Nfc(word.text);  // Jamo become syllables.
  return words;
}

}  // namespace jebena
