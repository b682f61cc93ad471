// Triangular filters, evenly spaced and linear on the scale mel(f) = 1127 ln(1 + f / 700). They
// peak at 1. Vocal tract length normalisation (VTLN) moves their corners.
#pragma once

#include <span>
#include <vector>

#include "base/options.h"
#include "feat/lanes.h"
#include "matrix/matrix.h"

namespace jebena {

struct MelOptions {
  void Bind(Options& options);

  int bins = 23;
  float low_frequency = 20;
  float high_frequency = 0;
  float vtln_low = 100;
  float vtln_high = -500;
};

struct SpectrumShape {
  float sample_frequency;
  int fft_size;
};

class MelBanks {
 public:
  MelBanks(const MelOptions& options, const SpectrumShape& shape, float warp);

  [[nodiscard]] float warp() const { return warp_; }

  // The number of filters so narrow that they fall between two bins of the spectrum.
  [[nodiscard]] int CountEmptyFilters() const;

  // A row for each filter, and a column for each of so many bins.
  [[nodiscard]] Matrix ToMatrix(int bins) const;

  // `spectrum` holds at least fft_size / 2 bins.
  void Apply(std::span<const Lanes> spectrum, std::span<Lanes> energies) const;

 private:
  struct Filter {
    int first_bin = 0;
    std::vector<float> weights;
  };

  float warp_;
  std::vector<Filter> filters_;
};

}  // namespace jebena
