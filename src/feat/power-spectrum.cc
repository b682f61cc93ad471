#include "feat/power-spectrum.h"

#include "base/error.h"

namespace jebena {
namespace {

using fft::Complex;
using fft::ComplexSpan;

// From the transform of even + i * odd samples to the power of the real signal.
void Unpack(fft::Roots roots, ComplexSpan packed, std::span<Lanes> power) {
  const int half = packed.size();
  for (int bin = 0; bin <= half / 2; ++bin) {
    const Complex low = packed[bin];
    const Complex high = packed[bin == 0 ? 0 : half - bin];
    const Complex twice_even = {low.re + high.re, low.im - high.im};
    const Complex twice_odd = Complex{low.im + high.im, high.re - low.re} * roots[bin];
    power[bin] = (twice_even + twice_odd).Norm() / 4;
    power[half - bin] = (twice_even - twice_odd).Norm() / 4;
  }
}

}  // namespace

PowerSpectrum::PowerSpectrum(int size) : plan_(size / 2), scratch_(size) {
  JEBENA_CHECK(size > 0 && size % 2 == 0);
}

JEBENA_ALSO_FOR_AVX2 std::span<Lanes> PowerSpectrum::Compute(std::span<Lanes> signal) {
  ComplexSpan packed = {signal};
  ComplexSpan spare = {scratch_};
  plan_.Transform(packed, spare);
  Unpack(plan_.roots(), packed, spare.parts);
  return spare.parts.first(packed.size() + 1);
}

}  // namespace jebena
