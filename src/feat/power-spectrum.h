// |DFT|^2 of real signals, one per lane, unnormalised.
//
// The n samples are taken as n / 2 complex numbers. Stockham's FFT transforms those in one pass per
// factor of n / 2, and the spectra of the even and of the odd samples are then parted and joined.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "feat/lanes.h"

namespace jebena {

class PowerSpectrum {
 public:
  // `size` must be even. The time grows with size times the sum of its prime factors.
  explicit PowerSpectrum(int size);

  // Overwrites the `size` samples of `signal`. Gives size / 2 + 1 bins, valid until the next call.
  std::span<Lanes> Compute(std::span<Lanes> signal);

 private:
  std::vector<int> radices_;
  std::vector<std::complex<float>> roots_;  // exp(-2 pi i k / size)
  std::vector<Lanes> scratch_;
};

}  // namespace jebena
