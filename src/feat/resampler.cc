#include "feat/resampler.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "base/integers.h"
#include "feat/dot.h"

namespace jebena {
namespace {

using std::numbers::pi;

constexpr double kCutoffShare = 0.495;
constexpr double kCyclesEachSide = 3;

double ImpulseResponse(double time, double cutoff) {
  if (std::abs(time) >= kCyclesEachSide / cutoff) return 0;
  if (time == 0) return 2 * cutoff;
  const double window = (1 + std::cos(pi * cutoff * time / kCyclesEachSide)) / 2;
  return window * std::sin(2 * pi * cutoff * time) / (pi * time);
}

}  // namespace

Resampler::Resampler(int from_rate, int to_rate) : from_rate_(from_rate) {
  const auto [lower, higher] = std::minmax(from_rate, to_rate);
  if (higher > int64_t{lower} * kMaxRatio) {
    throw ItemError("cannot resample from {} Hz to {} Hz: the limit is a factor of {}", from_rate,
                    to_rate, kMaxRatio);
  }
  const double cutoff = kCutoffShare * lower;
  const int common = std::gcd(from_rate, to_rate);
  period_ = from_rate / common;
  reach_ = static_cast<int>(kCyclesEachSide / cutoff * from_rate);
  filters_ = Matrix(to_rate / common, RoundUp(2 * reach_ + 2, kDotBlock));
  for (int phase = 0; phase < filters_.rows(); ++phase) {
    const int64_t fraction = int64_t{phase} * period_ % filters_.rows();
    const double centre = reach_ + static_cast<double>(fraction) / filters_.rows();
    for (int tap = 0; tap < filters_.cols(); ++tap) {
      filters_(phase, tap) =
          static_cast<float>(ImpulseResponse((tap - centre) / from_rate, cutoff) / from_rate);
    }
  }
}

std::vector<float> Resampler::Apply(std::span<const float> samples) const {
  std::vector<float> padded(samples.size() + filters_.cols());
  std::copy(samples.begin(), samples.end(), padded.begin() + reach_);

  const int phases = filters_.rows();
  std::vector<float> output(CeilDivide<int64_t>(std::ssize(samples) * phases, period_));
  for (int64_t j = 0; j < std::ssize(output); ++j) {
    output[j] = Dot(filters_.Row(static_cast<int>(j % phases)),
                    std::span(padded).subspan(j * period_ / phases));
  }
  return output;
}

}  // namespace jebena
