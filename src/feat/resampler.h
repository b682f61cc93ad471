// Changes the sample rate with a windowed sinc filter. The cutoff fc is a fraction of the lower
// rate:
//
//   y[j] = sum over i of x[i] * h(i / from - j / to) / from
//   h(t) = sin(2 pi fc t) / (pi t) * (1 + cos(pi fc t / 3)) / 2     for |t| < 3 / fc
#pragma once

#include <span>
#include <vector>

#include "feat/lanes.h"
#include "matrix/matrix.h"

namespace jebena {

// For the option --speed.
void RequireSpeed(double speed);
// Audio that is taken to have this rate plays so many times as fast.
int RateAtSpeed(int rate, double speed);

class Resampler {
 public:
  // Bounds the memory that a rate in a file's header can ask for.
  static constexpr int kMaxRatio = 64;
  static constexpr int kMaxRate = 1'000'000;  // Of the output.

  // Throws an ItemError if the rates differ by more than kMaxRatio.
  Resampler(int from_rate, int to_rate, double cutoff_fraction = 0.495);

  [[nodiscard]] int from_rate() const { return from_rate_; }

  // Gives ceil(size * to / from) samples. The signal is zero outside `samples`.
  [[nodiscard]] std::vector<float> Apply(std::span<const float> samples) const;

 private:
  friend class ResamplerStream;

  // Each lane of `in` starts at the beginning of a period.
  void Filter(std::span<const Lanes> in, std::span<Lanes> out) const;

  int from_rate_;
  // The filters repeat after `filters_.rows()` outputs, which span `period_` inputs.
  int period_ = 0;
  int reach_ = 0;  // Filters start this many inputs before their output's time.
  Matrix filters_;
};

// Gives the samples that the whole signal would.
class ResamplerStream {
 public:
  explicit ResamplerStream(Resampler resampler) : resampler_(std::move(resampler)) {}

  std::vector<float> Append(std::span<const float> samples);
  std::vector<float> Finish() const;

 private:
  Resampler resampler_;
  std::vector<float> samples_;  // They begin with a period.
  int periods_done_ = 0;        // Of those.
};

}  // namespace jebena
