#include "cli/program.h"
#include "cudamatrix/device/device.h"
#include "matrix/matrix-codec.h"
#include "train/lda/feature-transform.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
A network trains better when a fixed first layer decorrelates its spliced input, and shrinks the
directions that say little about the classes. One with a fixed-affine-layer whose file is lda.mat
is made so:

    nnet-xconfig --config-dir=configs network.xconfig
    nnet-acc-lda-stats --rand-prune=4 configs/init.raw ark:egs.ark lda.stats
    nnet-get-feature-transform lda.mat lda.stats
    nnet-init network.xconfig 0.raw

Let W = L L' and B be the covariances within and between classes, and inv(L) B inv(L)' = U
diag(s) U' with s descending. With f the --within-class-factor, the transform is diag(sqrt((f +
s) / (1 + s))) U' inv(L); the sign of each row is arbitrary. If W is singular, a thousandth of
its mean variance is added to its diagonal.
)";

int main(int argc, char** argv) {
  Program program(
      "Estimate a network's input transform from the statistics of nnet-acc-lda-stats.\n"
      "It is a matrix for a FixedAffineComponent. The output comes first.",
      "nnet-get-feature-transform lda.mat 1.stats 2.stats", kNotes);
  FeatureTransformOptions options;
  options.Bind(program.options());
  const auto& covariance_file =
      program.Option("write-within-covar", "", "A file for the covariance within classes");
  const auto& factor_file = program.Option("write-cholesky", "", "A file for its Cholesky factor");
  DeviceOptions device{.prefers_gpu = false};
  device.Bind(program.options());
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& output = program.Argument("matrix-out");
  const auto& inputs = program.Arguments("stats-in");

  return program.Run(argc, argv, [&] {
    const std::unique_ptr<Backend> backend = OpenDevice(device).backend;
    const FeatureTransform result =
        EstimateFeatureTransform(*backend, SumLdaStats(inputs), options);
    const Encoding encoding = BinaryIf(binary);
    if (!covariance_file.empty()) WriteObject(covariance_file, result.within_covariance, encoding);
    if (!factor_file.empty()) WriteObject(factor_file, result.cholesky_factor, encoding);
    WriteObject(output, result.matrix, encoding);
  });
}
