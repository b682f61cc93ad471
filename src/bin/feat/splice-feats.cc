#include "cli/program.h"
#include "feat/transform/splice.h"
#include "feat/transform/usable-features.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Join each frame of features with its neighbours.",
                  "splice-feats --left-context=3 --right-context=3 scp:feats.scp ark:spliced.ark");
  SpliceOptions options;
  options.Bind(program.options());
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] {
    options.Validate();
    TransformTable<Matrix>(input, output, [&](const std::string&, const Matrix& features) {
      RequireUsable(features);
      return SpliceFrames(features, options);
    });
  });
}
