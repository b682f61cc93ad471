#include "base/limits.h"
#include "cli/program.h"
#include "nnet/model/raw-model.h"
#include "nnet/model/split.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Cut a network at a node, so that frozen lower layers can be computed once.\n"
      "The upper layers train on their outputs, and nnet-interpolate puts them back.",
      "nnet-split 1.raw tdnn lower.raw upper.raw");
  const auto& subsampling = program.Option(
      "frame-subsampling-factor", 1, "The lower layers will be computed for one in so many frames");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& model = program.Argument("model-in");
  const auto& node = program.Argument("node");
  const auto& lower_name = program.Argument("lower-out");
  const auto& upper_name = program.Argument("upper-out");

  return program.Run(argc, argv, [&] {
    Require(subsampling >= 1 && subsampling <= kMaxDim,
            "--frame-subsampling-factor must be from 1 to {}", kMaxDim);
    Network network = ReadModel(model);
    const Network lower = WithContext(model, [&] { return LayersUpTo(network, node); });
    const Network upper =
        WithContext(model, [&] { return LayersAbove(std::move(network), node, subsampling); });
    WriteModel(lower_name, lower, BinaryIf(binary));
    WriteModel(upper_name, upper, BinaryIf(binary));
  });
}
