#pragma once

#include <span>
#include <vector>

namespace jebena {

// y[i] = sum over k of filter[k] * signal[i + delay - k], for each i of the signal. By FFT, with
// overlap-add.
std::vector<float> Convolve(std::span<const float> signal, std::span<const float> filter,
                            int delay);

}  // namespace jebena
