#include "chain/prepare/make-chain-examples.h"
#include "cli/program.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Cut features and their supervision into chain examples.\n"
      "Without normalization.fst, they need nnet-chain-normalize-egs before training.",
      "nnet-chain-get-egs --num-frames=12 --frame-subsampling-factor=3 --left-context=2 "
      "--right-context=2 normalization.fst scp:feats.scp ark:supervision.ark ark:chunks.ark");
  ChainChunkOptions options;
  options.Bind(program.options());
  const auto& normalization = program.OptionalArgument("normalization-fst");
  const auto& features = program.Argument("features-rspecifier");
  const auto& supervision = program.Argument("supervision-rspecifier");
  const auto& examples = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    options.normalization = normalization;
    MakeChunkedExamples({features, supervision, examples}, options);
  });
}
