#include "cli/program.h"
#include "feat/transform/deltas.h"
#include "feat/transform/usable-features.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Append time derivatives to features.",
                  "add-deltas --delta-order=2 scp:feats.scp ark:deltas.ark");
  DeltaOptions options;
  options.Bind(program.options());
  const auto& truncate =
      program.Option("truncate", 0, "First keep only so many columns; 0 for all");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] {
    Require(truncate >= 0, "--truncate cannot be negative, found {}", truncate);
    const Deltas deltas(options);
    TransformTable<Matrix>(input, output, [&](const std::string&, Matrix& features) {
      RequireUsable(features);
      Require(truncate <= features.cols(), "--truncate={} is more than the features' {} columns",
              truncate, features.cols());
      if (truncate > 0) features = features.Block(0, features.rows(), 0, truncate);
      return deltas.Append(features);
    });
  });
}
