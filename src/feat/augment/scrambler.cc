#include "feat/augment/scrambler.h"

#include <cmath>
#include <numeric>

#include "base/random.h"
#include "feat/cepstrum.h"
#include "feat/transform/cmvn.h"

namespace jebena {
namespace {

// Of the spread of all speech, this much lies between recordings.
constexpr float kBetweenRecordings = 0.5F;

struct Moments {
  Moments(const DoubleMatrix& statistics, int column) {
    const double count = statistics.Row(0).back();
    mean = static_cast<float>(statistics(0, column) / count);
    deviation = static_cast<float>(
        std::sqrt(std::max(statistics(1, column) / count - double{mean} * mean, 1e-4)));
  }

  float mean;
  float deviation;
};

}  // namespace

Scrambler::Scrambler(Features kind, int dim, DoubleMatrix statistics)
    : kind_(kind), statistics_(std::move(statistics)), basis_(dim, dim) {
  if (!statistics_.empty()) CheckCmvnStats(statistics_, {.norm_vars = true}, dim);
  for (int d = 0; d < dim; ++d) basis_(d, d) = 1;
  if (kind == Features::kFilterBanks)
    basis_ = Cepstrum({.coefficients = dim, .lifter = 0}, dim).basis();
}

Matrix Scrambler::Apply(const Matrix& features, uint64_t seed) const {
  Random random(seed);
  const int dim = features.cols();
  const bool reverses = random.Chance(0.5);
  Matrix result(features.rows(), dim);
  for (int t = 0; t < features.rows(); ++t) {
    std::ranges::copy(features.Row(reverses ? features.rows() - 1 - t : t), result.Row(t).begin());
  }
  DoubleMatrix own;
  AccumulateCmvn(result, own);
  ApplyCmvn(own, {}, result);

  // The first coefficient is the loudness, which tells speech from silence.
  const float chance = 0.5F * random.Uniform();
  for (int q = 1; q < dim; ++q) {
    if (!random.Chance(chance)) continue;
    const std::span<const float> direction = basis_.Row(q);
    for (int t = 0; t < result.rows(); ++t) {
      const float coefficient =
          std::inner_product(direction.begin(), direction.end(), result.Row(t).begin(), 0.0F);
      for (int d = 0; d < dim; ++d) result(t, d) -= 2 * coefficient * direction[d];
    }
  }

  // Filter banks move together, so the spread of each alone says little.
  const bool rescales = !statistics_.empty() && kind_ == Features::kCepstra;
  const float shared_shift = random.Gaussian();
  for (int d = 0; d < dim; ++d) {
    const Moments wanted(statistics_.empty() ? own : statistics_, d);
    const float within = std::sqrt(1 - kBetweenRecordings * kBetweenRecordings) * wanted.deviation;
    const float scale = rescales ? within / Moments(own, d).deviation : 1;
    const float shift =
        kBetweenRecordings * wanted.deviation * (rescales ? random.Gaussian() : shared_shift);
    const float offset = wanted.mean + (statistics_.empty() ? 0 : shift);
    for (int t = 0; t < result.rows(); ++t) result(t, d) = scale * result(t, d) + offset;
  }
  return result;
}

}  // namespace jebena
