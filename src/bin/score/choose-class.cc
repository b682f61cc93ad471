#include <algorithm>
#include <cmath>

#include "cli/program.h"
#include "io/output.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

namespace {

DoubleVector MeanOfRows(const Matrix& matrix) {
  DoubleVector mean(matrix.cols());
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int col = 0; col < matrix.cols(); ++col) mean[col] += matrix(row, col);
  }
  for (double& sum : mean) sum /= matrix.rows();
  return mean;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Choose each utterance's class from its frames' log-posteriors.\n"
      "Writes lines of a key, the class, the number of classes, and a score: the softmax of the "
      "mean log-posteriors.",
      "choose-class 'ark:nnet-compute 1.raw scp:feats.scp ark:- |' classes.txt");
  const auto& input = program.Argument("log-posteriors-rspecifier");
  const auto& output_name = program.Argument("classes-out");

  return program.Run(argc, argv, [&] {
    TableReader<Matrix> log_posteriors(input);
    Output output(output_name);
    ForEachEntry(log_posteriors, [&](const std::string& key, const Matrix& frames) {
      if (frames.empty()) throw ItemError("it has no frames");
      // Sums would claim certainty, since neighbouring frames are far from independent.
      const DoubleVector mean = MeanOfRows(frames);
      const auto best = std::ranges::max_element(mean);
      double total = 0;
      for (const double each : mean) total += std::exp(each - *best);
      output.Write(
          fmt::format("{} {} {} {:g}\n", key, best - mean.begin(), mean.size(), 1 / total));
    });
    output.Commit();
  });
}
