#include "feat/resampler.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "base/integers.h"

namespace jebena {
namespace {

using std::numbers::pi;

constexpr double kCyclesEachSide = 3;
// Inputs: many more than a filter has, but few enough for the cache.
constexpr int kMinBlock = 256;

double ImpulseResponse(double time, double cutoff) {
  if (std::abs(time) >= kCyclesEachSide / cutoff) return 0;
  if (time == 0) return 2 * cutoff;
  const double window = (1 + std::cos(pi * cutoff * time / kCyclesEachSide)) / 2;
  return window * std::sin(2 * pi * cutoff * time) / (pi * time);
}

}  // namespace

void RequireSpeed(double speed) {
  Require(speed >= 0.5 && speed <= 2, "--speed must be from 0.5 to 2, found {}", speed);
}

int RateAtSpeed(int rate, double speed) {
  return static_cast<int>(std::min<double>(std::round(rate * speed), INT_MAX));
}

Resampler::Resampler(int from_rate, int to_rate, double cutoff_fraction) : from_rate_(from_rate) {
  const auto [lower, higher] = std::minmax(from_rate, to_rate);
  if (higher > int64_t{lower} * kMaxRatio) {
    throw ItemError("cannot resample from {} Hz to {} Hz: the limit is a factor of {}", from_rate,
                    to_rate, kMaxRatio);
  }
  const double cutoff = cutoff_fraction * lower;
  const int common = std::gcd(from_rate, to_rate);
  period_ = from_rate / common;
  reach_ = static_cast<int>(kCyclesEachSide / cutoff * from_rate);
  filters_ = Matrix(to_rate / common, 2 * reach_ + 2);
  for (int phase = 0; phase < filters_.rows(); ++phase) {
    const int64_t fraction = int64_t{phase} * period_ % filters_.rows();
    const double centre = reach_ + static_cast<double>(fraction) / filters_.rows();
    for (int tap = 0; tap < filters_.cols(); ++tap) {
      filters_(phase, tap) =
          static_cast<float>(ImpulseResponse((tap - centre) / from_rate, cutoff) / from_rate);
    }
  }
}

JEBENA_ALSO_FOR_AVX2 void Resampler::Filter(std::span<const Lanes> in, std::span<Lanes> out) const {
  const int phases = filters_.rows();
  for (int phase = 0; phase < phases; ++phase) {
    const std::span<const float> filter = filters_.Row(phase);
    int64_t first = int64_t{phase} * period_ / phases;
    for (int j = phase; j < Size(out); j += phases, first += period_) {
      out[j] = WeightedSum(filter, in.subspan(first));
    }
  }
}

// Each lane takes a block of whole periods, so that all need the same filter at the same time.
std::vector<float> Resampler::Apply(std::span<const float> samples) const {
  const size_t periods = CeilDivide(kMinBlock, period_);
  const size_t block = periods * period_;
  std::vector<Lanes> in(block + filters_.cols());
  std::vector<Lanes> out(periods * filters_.rows());

  const auto blocks = RoundUp<size_t>(CeilDivide(samples.size(), block), kLanes);
  std::vector<float> padded(blocks * block + filters_.cols());
  std::copy(samples.begin(), samples.end(), padded.begin() + reach_);
  std::vector<float> output(blocks * out.size());
  for (size_t first = 0; first < blocks; first += kLanes) {
    RowsToLanes(std::span(padded).subspan(first * block), block, in);
    Filter(in, out);
    LanesToRows(out, std::span(output).subspan(first * out.size()));
  }
  output.resize(CeilDivide<size_t>(samples.size() * filters_.rows(), period_));
  return output;
}

std::vector<float> ResamplerStream::Append(std::span<const float> samples) {
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  const int margin = CeilDivide(resampler_.filters_.cols(), resampler_.period_);
  const int ready = Size(samples_) / resampler_.period_ - margin;
  if (ready <= periods_done_) return {};
  std::vector<float> output = Finish();
  output.resize(static_cast<size_t>(ready - periods_done_) * resampler_.filters_.rows());
  periods_done_ = std::min(ready, margin);
  samples_.erase(samples_.begin(),
                 samples_.begin() + ptrdiff_t{ready - periods_done_} * resampler_.period_);
  return output;
}

std::vector<float> ResamplerStream::Finish() const {
  std::vector<float> output = resampler_.Apply(samples_);
  output.erase(output.begin(),
               output.begin() + ptrdiff_t{periods_done_} * resampler_.filters_.rows());
  return output;
}

}  // namespace jebena
