#include "cli/program.h"
#include "feat/transform/sliding-cmvn.h"
#include "feat/transform/usable-features.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Normalise each frame of features over a window of frames that slides along.",
      "apply-cmvn-sliding --center=true --cmn-window=300 scp:feats.scp ark:sliding.ark");
  SlidingCmvnOptions options;
  options.Bind(program.options());
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] {
    options.Validate();
    TransformTable<Matrix>(input, output, [&](const std::string&, const Matrix& features) {
      RequireUsable(features);
      return ApplySlidingCmvn(features, options);
    });
  });
}
