#include "chain/prepare/make-chain-examples.h"
#include "cli/program.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
It cuts as nnet-get-egs does, and the derivative of a frame that k chunks share gets the factor 1
/ k. Unconstrained chunks keep the order of their phones, and forget the times. A long key is
UTTERANCE-FIRSTFRAME-LEFT-SIZE-RIGHT-v1.

A chunk of more than 200,000 states, or with phones in an order that normalization.fst lacks, is
written without its costs, with a warning, as in Kaldi. If that happens to every chunk, it stops.
)";

int main(int argc, char** argv) {
  Program program(
      "Cut features and their supervision into chain examples.\n"
      "Without normalization.fst, they need nnet-chain-normalize-egs before training.",
      "nnet-chain-get-egs --num-frames=12 --frame-subsampling-factor=3 --left-context=2 "
      "--right-context=2 normalization.fst scp:feats.scp ark:supervision.ark ark:chunks.ark",
      kNotes);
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
