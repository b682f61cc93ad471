#include "chain/prepare/make-chain-examples.h"
#include "cli/program.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
A length is rounded up to a multiple of the subsampling factor, by repeating the last frame. An
utterance is skipped, with a warning, if its graph is empty or too long for its audio, or has
phones in an order that normalization.fst lacks.
)";

int main(int argc, char** argv) {
  Program program(
      "Make a chain example of each whole utterance from its training graph, with no alignment.\n"
      "Each keeps its own length, for nnet-chain-merge-egs --mixed-lengths=true.\n"
      "With --num-frames, it is padded or cut to the nearest size, which must be within 4 frames.",
      "nnet-chain-e2e-get-egs --frame-subsampling-factor=3 --left-context=2 --right-context=2 "
      "normalization.fst scp:feats.scp ark:graphs.ark trans.mdl ark:utterances.ark",
      kNotes);
  CutOptions options{.chunks = {.sizes = "-1"}};
  options.Bind(program.options());
  const auto& normalization = program.OptionalArgument("normalization-fst");
  const auto& features = program.Argument("features-rspecifier");
  const auto& graphs = program.Argument("graphs-rspecifier");
  const auto& model = program.Argument("model");
  const auto& examples = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    MakeEndToEndExamples({features, graphs, examples}, model, normalization, options);
  });
}
