#include "feat/transform/splice.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/limits.h"

namespace jebena {
namespace {

int64_t Width(const SpliceOptions& options) {
  return int64_t{options.left_context} + 1 + options.right_context;
}

}  // namespace

void SpliceOptions::Bind(Options& options) {
  options.Bind("left-context", left_context, "Earlier frames to join to each frame");
  options.Bind("right-context", right_context, "Later frames to join to each frame");
}

void SpliceOptions::Validate() const {
  Require(Width(*this) > 0, "--left-context={} and --right-context={} leave no frame", left_context,
          right_context);
}

Matrix SpliceFrames(const Matrix& features, const SpliceOptions& options) {
  const int64_t dim = Width(options) * features.cols();
  Require(dim <= kMaxDim, "{} columns would pass the limit of {}", dim, kMaxDim);
  Matrix spliced(features.rows(), static_cast<int>(dim));
  auto out = spliced.values().begin();
  for (int64_t t = 0; t < features.rows(); ++t) {
    for (int64_t source = t - options.left_context; source <= t + options.right_context; ++source) {
      const std::span<const float> frame =
          features.Row(static_cast<int>(std::clamp<int64_t>(source, 0, features.rows() - 1)));
      out = std::copy(frame.begin(), frame.end(), out);
    }
  }
  return spliced;
}

}  // namespace jebena
