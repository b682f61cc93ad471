#include "feat/ivector/ivector-extractor.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/also-for-avx2.h"
#include "base/integers.h"
#include "matrix/linalg/linalg.h"

namespace jebena {
namespace {

JEBENA_ALSO_FOR_AVX2 void AddScaled(std::span<double> sum, std::span<const double> terms,
                                    double scale) {
  for (size_t i = 0; i < terms.size(); ++i) sum[i] += scale * terms[i];
}

// sum += row * matrix. The row vector is padded with ones.
void AddVecMat(std::span<double> sum, std::span<const double> row, const DoubleMatrix& matrix) {
  for (int i = 0; i < matrix.rows(); ++i) AddScaled(sum, matrix.Row(i), i < Size(row) ? row[i] : 1);
}

double Dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// matrix * x = target, for a symmetric and positive definite matrix.
struct LinearSystem {
  [[nodiscard]] DoubleVector Times(const DoubleVector& x) const {
    DoubleVector product(x.size());
    for (int i = 0; i < Size(x); ++i) {
      AddScaled(product, matrix.Row(i).first(i), x[i]);
      product[i] += Dot(matrix.Row(i), x);
    }
    return product;
  }

  [[nodiscard]] DoubleVector Residual(const DoubleVector& x) const {
    DoubleVector residual = target;
    AddScaled(residual, Times(x), -1);
    return residual;
  }

  // Whether the residual has not grown.
  bool ConjugateGradients(DoubleVector& x) const {
    constexpr int kSteps = 15;  // Networks have learnt the i-vectors that Kaldi's 15 steps give.
    constexpr double kDrift = 1e4;
    DoubleVector residual = Residual(x);
    DoubleVector direction = residual;
    const double first_error = Dot(residual, residual);
    double error = first_error;
    double last_exact_error = error;
    for (int step = 0; step < std::min(kSteps, Size(x) + 5) && error > 0; ++step) {
      const DoubleVector change = Times(direction);
      const double length = Dot(direction, residual) / Dot(direction, change);
      AddScaled(x, direction, length);
      AddScaled(residual, change, -length);
      const double previous = std::exchange(error, Dot(residual, residual));
      if (error < last_exact_error / kDrift || error > last_exact_error * kDrift) {
        residual = Residual(x);
        last_exact_error = error = Dot(residual, residual);
      }
      for (int i = 0; i < Size(x); ++i)
        direction[i] = residual[i] + error / previous * direction[i];
    }
    return error <= first_error + 1e-10 * Dot(target, target);
  }

  // Negative weights of frames can leave it without a solution.
  [[nodiscard]] std::optional<DoubleVector> Solve() const {
    const std::optional<DoublePackedMatrix> factor = CholeskyFactor(matrix);
    if (!factor) return std::nullopt;
    const DoublePackedMatrix inverse = InvertTriangular(*factor);
    DoubleVector x(target.size());
    for (int i = 0; i < Size(x); ++i) AddScaled(x, inverse.Row(i), Dot(inverse.Row(i), target));
    return x;
  }

  DoublePackedMatrix matrix;
  DoubleVector target;
};

}  // namespace

void IvectorStatistics::Scale(double factor) {
  count *= factor;
  for (double& value : quadratic.values()) value *= factor;
  for (double& value : linear) value *= factor;
}

DoubleVector IvectorExtractor::Project(std::span<const double> spliced) const {
  DoubleVector projected(transform_.cols());
  AddVecMat(projected, spliced, transform_);
  return projected;
}

std::vector<IvectorExtractor::Posterior> IvectorExtractor::Posteriors(const DoubleVector& projected,
                                                                      double weight) const {
  DoubleVector powers = projected;
  for (const double value : projected) powers.push_back(value * value);
  DoubleVector log_likelihoods(ubm_.cols());
  AddVecMat(log_likelihoods, powers, ubm_);

  // A frame that counts little gets fewer Gaussians.
  const double least = std::min(options_.min_posterior / std::abs(weight), 0.99);
  const double log_least = std::log(least);
  const double best = std::ranges::max(log_likelihoods);
  std::vector<Posterior> kept;
  for (int g = 0; g < ubm_.cols(); ++g) {
    const double lag = log_likelihoods[g] - best;
    if (lag > log_least) kept.push_back({g, std::exp(lag)});
  }
  std::ranges::stable_sort(kept, std::greater(), &Posterior::weight);
  kept.resize(std::min(Size(kept), options_.gaussians_per_frame));
  const auto total = [&] {
    return std::accumulate(kept.begin(), kept.end(), 0.0,
                           [](double sum, const Posterior& each) { return sum + each.weight; });
  };
  for (const double limit = least * total(); kept.size() > 1 && kept.back().weight < limit;)
    kept.pop_back();
  const double scale = options_.posterior_scale * weight / total();
  for (Posterior& each : kept) each.weight *= scale;
  return kept;
}

IvectorStatistics IvectorExtractor::NoStatistics() const {
  return {0, DoublePackedMatrix(dim()), DoubleVector(dim())};
}

void IvectorExtractor::Accumulate(int gaussian, double count, const DoubleVector& sum,
                                  IvectorStatistics& statistics) const {
  statistics.count += count;
  AddScaled(statistics.quadratic.values(), quadratics_[gaussian].values(), count);
  AddVecMat(statistics.linear, sum, projections_[gaussian]);
}

void IvectorExtractor::UpdateEstimate(const IvectorStatistics& statistics,
                                      DoubleVector& estimate) const {
  DoubleVector prior_mean(dim());
  prior_mean[0] = prior_offset_;
  if (estimate.empty() || statistics.count <= 0) estimate = prior_mean;
  if (statistics.count <= 0) return;
  const double strength =
      options_.max_count > 0 ? std::max(1.0, statistics.count / options_.max_count) : 1;
  LinearSystem system{statistics.quadratic, statistics.linear};
  for (int i = 0; i < dim(); ++i) system.matrix.Row(i).back() += strength;
  AddScaled(system.target, prior_mean, strength);
  if (!system.ConjugateGradients(estimate)) estimate = system.Solve().value_or(prior_mean);
}

}  // namespace jebena
