#include <cmath>
#include <map>
#include <numeric>

#include "base/integers.h"
#include "cli/program.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/linalg/linalg.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

namespace {

DoubleVector MeanOf(std::span<const Vector> vectors) {
  DoubleVector mean(vectors.front().size());
  for (const Vector& vector : vectors) {
    for (int i = 0; i < Size(mean); ++i) mean[i] += vector[i] / static_cast<double>(Size(vectors));
  }
  return mean;
}

// Each less the mean of its class.
DoubleMatrix Deviations(const std::map<int, std::vector<Vector>>& classes, int count, int dim) {
  DoubleMatrix deviations(dim, count);
  int col = 0;
  for (const auto& [name, vectors] : classes) {
    const DoubleVector mean = MeanOf(vectors);
    for (const Vector& vector : vectors) {
      for (int i = 0; i < dim; ++i) deviations(i, col) = (vector[i] - mean[i]) / std::sqrt(count);
      ++col;
    }
  }
  return deviations;
}

// The last column subtracts the mean.
Matrix Whitening(const DoubleMatrix& covariance, const DoubleVector& mean, double smoothing) {
  const int dim = Size(mean);
  const auto [variances, directions] = SymmetricEigensystem(covariance);
  const double average = std::reduce(variances.begin(), variances.end()) / dim;
  const double added = average > 0 ? smoothing * average : 1;
  Matrix transform(dim, dim + 1);
  for (int row = 0; row < dim; ++row) {
    const double scale = 1 / std::sqrt(std::max(variances[row], 0.0) + added);
    for (int col = 0; col < dim; ++col) {
      transform(row, col) = static_cast<float>(scale * directions(row, col));
      transform(row, dim) -= static_cast<float>(transform(row, col) * mean[col]);
    }
  }
  return transform;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Estimate the transform that centres vectors, and whitens them within classes.\n"
      "It is a matrix for a FixedAffineComponent (Hatch, Kajarekar and Stolcke, Interspeech 2006).",
      "estimate-wccn 'ark:echo a [ 1 2 ]; echo b [ 2 0 ] |' 'ark:echo a 0; echo b 0 |' wccn.mat");
  const auto& smoothing = program.Option(
      "smoothing", 1.0, "So many times the mean variance is first added in every direction");
  const auto& vectors_name = program.Argument("vectors-rspecifier");
  const auto& classes_name = program.Argument("classes-rspecifier");
  const auto& output = program.Argument("matrix-out");

  return program.Run(argc, argv, [&] {
    Require(smoothing > 0, "--smoothing must be positive, found {}", smoothing);
    TableReader<Vector> reader(vectors_name);
    TableLookup<int> class_of(classes_name);
    std::vector<Vector> all;
    std::map<int, std::vector<Vector>> classes;
    ForEachEntry(reader, [&](const std::string& key, const Vector& vector) {
      Require(!vector.empty() && (all.empty() || vector.size() == all.front().size()),
              "its dim is {}, unlike that of those before", vector.size());
      RequireFinite(Matrix(1, Size(vector), vector));
      classes[class_of.At(key)].push_back(vector);
      all.push_back(vector);
    });
    class_of.Close();
    const DoubleVector mean = MeanOf(all);
    const DoubleMatrix covariance = Gram(Deviations(classes, Size(all), Size(mean)));
    WriteObject(output, Whitening(covariance, mean, smoothing), Encoding::kBinary);
  });
}
