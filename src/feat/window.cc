#include "feat/window.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "base/text.h"

namespace jebena {
namespace {

constexpr const char* kTypes = "povey, hanning, hamming, sine, blackman or rectangular";

// `angle` runs from 0 to 2 pi over the frame.
double Weight(const WindowOptions& options, double angle) {
  const double hanning = 0.5 - 0.5 * std::cos(angle);
  if (options.type == "povey") return std::pow(hanning, 0.85);
  if (options.type == "hanning") return hanning;
  if (options.type == "hamming") return 0.54 - 0.46 * std::cos(angle);
  if (options.type == "sine") return std::sin(angle / 2);
  if (options.type == "rectangular") return 1;
  if (options.type == "blackman") {
    const double b = options.blackman_coefficient;
    return b - 0.5 * std::cos(angle) + (0.5 - b) * std::cos(2 * angle);
  }
  throw Error("--window-type: expected {}, found {}", kTypes, Quote(options.type));
}

}  // namespace

void WindowOptions::Bind(Options& options) {
  options.Bind("preemphasis-coefficient", preemphasis,
               "Fraction of the previous sample to subtract");
  options.Bind("window-type", type, kTypes);
  options.Bind("blackman-coeff", blackman_coefficient, "Constant term of the blackman window");
}

FrameWindow::FrameWindow(const WindowOptions& options, int length)
    : preemphasis_(options.preemphasis), weights_(length) {
  Require(preemphasis_ >= 0 && preemphasis_ <= 1,
          "--preemphasis-coefficient must be from 0 to 1, found {}", preemphasis_);
  for (int i = 0; i < length; ++i) {
    weights_[i] = static_cast<float>(Weight(options, 2 * std::numbers::pi * i / (length - 1)));
  }
}

JEBENA_ALSO_FOR_AVX2 void FrameWindow::Apply(std::span<const Lanes> frame,
                                             std::span<Lanes> windowed) const {
  const float k = preemphasis_;
  const std::span<const float> weights = weights_;
  Lanes previous = frame[0];
  for (size_t i = 0; i < weights.size(); ++i) {
    windowed[i] = (frame[i] - previous * k) * weights[i];
    previous = frame[i];
  }
  std::fill(windowed.begin() + Size(weights), windowed.end(), Lanes());
}

}  // namespace jebena
