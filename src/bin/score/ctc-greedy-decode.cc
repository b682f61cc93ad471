#include "cli/program.h"
#include "decode/ctm-writer.h"
#include "decode/words/heard-words.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"
#include "text/sentences.h"

using namespace jebena;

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
      for (const auto& [word, start, end, confidence] : GreedyWords(frames, tokens)) {
        sentence.push_back(word);
        if (ctm) ctm->Write(key, start, end - start, word, confidence);
      }
      text.Write(key, sentence);
    });
    if (ctm) ctm->Commit();
    text.Commit();
  });
}
