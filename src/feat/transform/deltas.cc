#include "feat/transform/deltas.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/integers.h"
#include "base/limits.h"

namespace jebena {
namespace {

constexpr int kMaxOrder = 20;
constexpr int kMaxWindow = 1000;

DoubleVector RegressionKernel(int window) {
  double norm = 0;
  for (int j = -window; j <= window; ++j) norm += j * j;
  DoubleVector kernel;
  for (int j = -window; j <= window; ++j) kernel.push_back(j / norm);
  return kernel;
}

DoubleVector Convolve(const DoubleVector& a, const DoubleVector& b) {
  DoubleVector result(a.size() + b.size() - 1);
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) result[i + j] += a[i] * b[j];
  }
  return result;
}

// Adds the frames around `t`, weighted by `kernel`, to `out`.
void AddFiltered(const Matrix& features, int t, const DoubleVector& kernel, std::span<float> out) {
  for (int j = 0; j < Size(kernel); ++j) {
    const auto weight = static_cast<float>(kernel[j]);
    const std::span<const float> frame =
        features.Row(std::clamp(t + j - Size(kernel) / 2, 0, features.rows() - 1));
    for (size_t d = 0; d < frame.size(); ++d) out[d] += weight * frame[d];
  }
}

}  // namespace

void DeltaOptions::Bind(Options& options) {
  options.Bind("delta-order", order, "Highest derivative");
  options.Bind("delta-window", window, "Frames on each side, per order");
}

Deltas::Deltas(const DeltaOptions& options) : kernels_{{1.0}} {
  Require(options.order >= 0 && options.order <= kMaxOrder,
          "--delta-order must be from 0 to {}, found {}", kMaxOrder, options.order);
  Require(options.window >= 1 && options.window <= kMaxWindow,
          "--delta-window must be from 1 to {}, found {}", kMaxWindow, options.window);
  const DoubleVector regression = RegressionKernel(options.window);
  for (int order = 1; order <= options.order; ++order) {
    kernels_.push_back(Convolve(kernels_.back(), regression));
  }
}

Matrix Deltas::Append(const Matrix& features) const {
  const int64_t dim = features.cols();
  const int64_t output_dim = dim * Size(kernels_);
  Require(output_dim <= kMaxDim, "{} columns would pass the limit of {}", output_dim, kMaxDim);
  Matrix output(features.rows(), static_cast<int>(output_dim));
  for (int t = 0; t < features.rows(); ++t) {
    for (int order = 0; order < Size(kernels_); ++order) {
      AddFiltered(features, t, kernels_[order], output.Row(t).subspan(order * dim, dim));
    }
  }
  return output;
}

}  // namespace jebena
