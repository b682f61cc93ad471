// White noise that keeps digital silence away from the floor of the logarithm.
//
// Each random byte picks one of 256 equally likely levels of a Gaussian. After a Fourier transform
// that cannot be told from true Gaussian noise, and it costs a table look-up per sample.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace jebena {

class Dither {
 public:
  explicit Dither(float deviation);

  // Adds noise that depends only on `seed` and `frame_index`.
  void Add(uint64_t seed, int frame_index, std::span<float> frame) const;

 private:
  std::array<float, 256> levels_{};
};

}  // namespace jebena
