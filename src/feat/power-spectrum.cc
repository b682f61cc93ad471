#include "feat/power-spectrum.h"

#include <kiss_fftr.h>

#include <cstdlib>
#include <new>

#include "base/error.h"

namespace jebena {

PowerSpectrum::PowerSpectrum(int size) : plan_(nullptr, std::free), transform_(size + 2) {
  JEBENA_CHECK(size > 0 && size % 2 == 0);
  plan_.reset(kiss_fftr_alloc(size, /*inverse_fft=*/0, nullptr, nullptr));
  if (!plan_) throw std::bad_alloc();
}

void PowerSpectrum::Compute(std::span<const float> signal, std::span<float> power) {
  kiss_fftr(plan_.get(), signal.data(), reinterpret_cast<kiss_fft_cpx*>(transform_.data()));
  for (size_t bin = 0; bin < signal.size() / 2; ++bin) {
    const float real = transform_[2 * bin];
    const float imaginary = transform_[2 * bin + 1];
    power[bin] = real * real + imaginary * imaginary;
  }
}

}  // namespace jebena
