// Shapes a frame for the Fourier transform: y[i] = w[i] * (x[i] - k * x[i - 1]), with x[-1] = x[0].
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/options.h"

namespace jebena {

struct WindowOptions {
  void Bind(Options& options);

  float preemphasis = 0.97F;
  std::string type = "povey";
  float blackman_coefficient = 0.42F;
};

class Window {
 public:
  Window(const WindowOptions& options, int length);

  void Apply(std::span<const float> frame, std::span<float> shaped) const;

 private:
  float preemphasis_;
  std::vector<float> weights_;
};

}  // namespace jebena
