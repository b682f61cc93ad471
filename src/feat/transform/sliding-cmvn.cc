#include "feat/transform/sliding-cmvn.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/also-for-avx2.h"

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

class RunningSums {
 public:
  explicit RunningSums(const Matrix& features)
      : features_(features), sums_(features.cols()), squares_(features.cols()) {}

  void MoveTo(FrameRange range) {
    for (; range_.end < range.end; ++range_.end) Add(range_.end, 1);
    for (; range_.begin < range.begin; ++range_.begin) Add(range_.begin, -1);
  }

  [[nodiscard]] std::span<const double> sums() const { return sums_; }
  [[nodiscard]] std::span<const double> squares() const { return squares_; }

 private:
  void Add(int t, double sign) {
    const std::span<const float> frame = features_.Row(t);
    for (size_t d = 0; d < frame.size(); ++d) {
      sums_[d] += sign * frame[d];
      squares_[d] += sign * frame[d] * frame[d];
    }
  }

  const Matrix& features_;
  FrameRange range_;
  DoubleVector sums_;
  DoubleVector squares_;
};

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
  RunningSums running(features);
  for (int t = 0; t < features.rows(); ++t) {
    const FrameRange window = WindowAt(t, features.rows(), options);
    running.MoveTo(window);
    // Exactly zero: the variance floor would magnify the running sums' rounding.
    if (window.end - window.begin == 1) continue;

    const double scale = 1.0 / (window.end - window.begin);
    const std::span<const float> in = features.Row(t);
    const std::span<float> out = normalised.Row(t);
    for (size_t d = 0; d < in.size(); ++d) {
      const double mean = running.sums()[d] * scale;
      double value = in[d] - mean;
      if (options.norm_vars) {
        value /= std::sqrt(std::max(running.squares()[d] * scale - mean * mean, kVarianceFloor));
      }
      out[d] = static_cast<float>(value);
    }
  }
  return normalised;
}

}  // namespace jebena
