// Pre-emphasis and the window function: y[i] = w[i] * (x[i] - k * x[i - 1]), with x[-1] = x[0].
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/options.h"
#include "feat/lanes.h"

namespace jebena {

struct WindowOptions {
  void Bind(Options& options);

  float preemphasis = 0.97F;
  std::string type = "povey";
  float blackman_coefficient = 0.42F;
};

class FrameWindow {
 public:
  FrameWindow(const WindowOptions& options, int length);

  [[nodiscard]] const std::vector<float>& weights() const { return weights_; }

  // What `windowed` has beyond the frame's length becomes zero.
  void Apply(std::span<const Lanes> frame, std::span<Lanes> windowed) const;

 private:
  float preemphasis_;
  std::vector<float> weights_;
};

}  // namespace jebena
