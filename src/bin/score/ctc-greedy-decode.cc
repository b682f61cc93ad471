#include <algorithm>

#include "cli/program.h"
#include "decode/ctm-writer.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"
#include "text/sentences.h"
#include "text/tokens.h"
#include "text/unicode.h"

using namespace jebena;

namespace {

struct Word {
  std::string text;
  int start = 0;
  int end = 0;
};

std::vector<Word> BestWords(const Matrix& scores, const Tokens& tokens) {
  Require(scores.empty() || scores.cols() == tokens.size(),
          "it has {} outputs, but there are {} tokens", scores.cols(), tokens.size());
  std::vector<Word> words;
  bool is_within_word = false;
  for (int t = 0, last = tokens.blank(); t < scores.rows(); ++t) {
    const std::span<const float> row = scores.Row(t);
    const auto best = static_cast<int>(std::ranges::max_element(row) - row.begin());
    if (tokens.IsWritten(best)) {
      if (!std::exchange(is_within_word, true)) words.push_back({.start = t});
      if (best != last) words.back().text += tokens.NameOf(best);
      words.back().end = t + 1;
    }
    is_within_word &= tokens.NameOf(best) != Tokens::kSpace;
    last = best;
  }
  return words;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Read words off the outputs of a CTC model, by the best token of each frame.\n"
      "It needs no lexicon and no language model.",
      "ctc-greedy-decode tokens.txt 'ark:nnet-compute 1.raw scp:feats.scp ark:- |' ark,t:- "
      "words.ctm");
  const auto& frame_shift = program.Option("frame-shift", 0.02F, "Seconds per output frame");
  const auto& tokens_name = program.Argument("tokens");
  const auto& input = program.Argument("scores-rspecifier");
  const auto& output = program.Argument("text-wspecifier");
  const auto& ctm_name = program.OptionalArgument("ctm-out");

  return program.Run(argc, argv, [&] {
    const Tokens tokens(tokens_name);
    TableReader<Matrix> scores(input);
    TableWriter<Sentence> text(output);
    std::optional<CtmWriter> ctm;
    if (ctm_name) ctm.emplace(*ctm_name, frame_shift);
    ForEachEntry(scores, [&](const std::string& key, const Matrix& frames) {
      Sentence sentence;
      for (const Word& word : BestWords(frames, tokens)) {
        sentence.push_back(Nfc(word.text));  // Jamo become syllables.
        if (ctm) ctm->Write(key, word.start, word.end - word.start, sentence.back());
      }
      text.Write(key, sentence);
    });
    if (ctm) ctm->Commit();
    text.Commit();
  });
}
