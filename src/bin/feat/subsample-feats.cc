#include "base/integers.h"
#include "base/limits.h"
#include "cli/program.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Keep every n-th frame of features, or repeat each frame.",
                  "subsample-feats --n=3 scp:feats.scp ark:subsampled.ark");
  const auto& n = program.Option("n", 1, "Keep one frame in so many; -3 writes each three times");
  const auto& offset = program.Option("offset", 0, "The first frame to keep");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] {
    Require(n != 0, "--n cannot be 0");
    Require(offset >= 0 && (n > 0 || offset == 0),
            "--offset cannot be negative, and must be 0 if --n is negative");
    TransformTable<Matrix>(input, output, [&](const std::string&, const Matrix& features) {
      if (features.rows() <= offset) throw ItemError("there is no frame {}", offset);
      const int64_t rows =
          n > 0 ? CeilDivide(features.rows() - offset, n) : -int64_t{n} * features.rows();
      Require(rows <= kMaxTime, "{} frames would pass the limit of {}", rows, kMaxTime);
      Matrix result(static_cast<int>(rows), features.cols());
      for (int t = 0; t < result.rows(); ++t) {
        std::ranges::copy(features.Row(n > 0 ? offset + t * n : t / -n), result.Row(t).begin());
      }
      return result;
    });
  });
}
