// Shapes a frame for the Fourier transform: y[i] = w[i] * (x[i] - k * x[i - 1]), with x[-1] = x[0].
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

class FrameShaper {
 public:
  FrameShaper(const WindowOptions& options, int length);

  // What `shaped` has beyond the frame's length becomes zero.
  void Apply(std::span<const Lanes> frame, std::span<Lanes> shaped) const;

 private:
  float preemphasis_;
  std::vector<float> weights_;
};

}  // namespace jebena
