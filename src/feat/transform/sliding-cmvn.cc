#include "feat/transform/sliding-cmvn.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/also-for-avx2.h"
#include "feat/transform/cmvn.h"

namespace jebena {
namespace {

constexpr double kVarianceFloor = 1e-10;

struct FrameRange {
  int begin = 0;
  int end = 0;
};

// Neither end ever moves back as `t` grows.
FrameRange WindowAt(int t, int frames, const SlidingCmvnOptions& options) {
  if (options.center) {
    const int size = std::min(options.window, frames);
    const int begin = std::clamp(t - options.window / 2, 0, frames - size);
    return {begin, begin + size};
  }
  const int end = std::max(t + 1, options.min_window);
  const int overhang = std::max(end - frames, 0);
  return {std::max(std::max(t - options.window, 0) - overhang, 0), end - overhang};
}

}  // namespace

void SlidingCmvnOptions::Bind(Options& options) {
  options.Bind("cmn-window", window, "Frames in the window");
  options.Bind("min-cmn-window", min_window, "Frames to use at the start, without --center");
  options.Bind("center", center, "Centre the window on its frame; if false, it ends there");
  options.Bind("norm-vars", norm_vars, "Also scale to a variance of 1");
  options.Ignore("max-warnings");
}

void SlidingCmvnOptions::Validate() const {
  Require(window > 0, "--cmn-window must be positive, found {}", window);
  Require(min_window >= 0, "--min-cmn-window cannot be negative, found {}", min_window);
}

JEBENA_ALSO_FOR_AVX2 Matrix ApplySlidingCmvn(const Matrix& features,
                                             const SlidingCmvnOptions& options) {
  Matrix normalised(features.rows(), features.cols());
  DoubleMatrix stats(2, features.cols() + 1);
  const std::span<const double> sums = stats.Row(0);
  const std::span<const double> squares = stats.Row(1);
  FrameRange summed;
  for (int t = 0; t < features.rows(); ++t) {
    const FrameRange window = WindowAt(t, features.rows(), options);
    while (summed.end < window.end) AccumulateFrame(features.Row(summed.end++), 1, stats);
    while (summed.begin < window.begin) AccumulateFrame(features.Row(summed.begin++), -1, stats);
    // Exactly zero: the variance floor would magnify the running sums' rounding.
    if (window.end - window.begin == 1) continue;

    const double scale = 1.0 / (window.end - window.begin);
    const std::span<const float> in = features.Row(t);
    const std::span<float> out = normalised.Row(t);
    for (size_t d = 0; d < in.size(); ++d) {
      const double mean = sums[d] * scale;
      double value = in[d] - mean;
      if (options.norm_vars) {
        value /= std::sqrt(std::max(squares[d] * scale - mean * mean, kVarianceFloor));
      }
      out[d] = static_cast<float>(value);
    }
  }
  return normalised;
}

}  // namespace jebena
