// |DFT|^2 of a real signal, unnormalised, by KissFFT.
#pragma once

#include <memory>
#include <span>
#include <vector>

struct kiss_fftr_state;

namespace jebena {

class PowerSpectrum {
 public:
  // `size` must be even.
  explicit PowerSpectrum(int size);

  // Takes `size` samples and sets the first size / 2 values of `power`: no Nyquist bin.
  void Compute(std::span<const float> signal, std::span<float> power);

 private:
  std::unique_ptr<kiss_fftr_state, void (*)(void*)> plan_;
  std::vector<float> transform_;  // Real and imaginary parts in turn.
};

}  // namespace jebena
