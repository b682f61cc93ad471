// |DFT|^2 of real signals, one per lane, unnormalised.
//
// The n samples are taken as n / 2 complex numbers. After their FFT, the spectra of the even and of
// the odd samples are parted and joined.
#pragma once

#include <span>
#include <vector>

#include "feat/fft.h"

namespace jebena {

class PowerSpectrum {
 public:
  // `size` must be even.
  explicit PowerSpectrum(int size);

  // Overwrites the `size` samples of `signal`. Gives size / 2 + 1 bins, valid until the next call.
  std::span<Lanes> Compute(std::span<Lanes> signal);

 private:
  fft::Plan plan_;
  std::vector<Lanes> scratch_;
};

}  // namespace jebena
