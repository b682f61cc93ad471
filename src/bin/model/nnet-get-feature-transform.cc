#include "cli/program.h"
#include "cudamatrix/device/device.h"
#include "matrix/matrix-codec.h"
#include "train/lda/feature-transform.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Estimate a network's input transform from the statistics of nnet-acc-lda-stats.\n"
      "It is a matrix for a FixedAffineComponent. The output comes first.",
      "nnet-get-feature-transform lda.mat 1.stats 2.stats");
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
