#include "feat/power-spectrum.h"

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <numbers>

#include "feat/test-signals.h"

namespace jebena {
namespace {

double DirectMagnitude(std::span<const float> signal, int bin) {
  std::complex<double> sum;
  for (int i = 0; i < Size(signal); ++i) {
    sum += double{signal[i]} * std::polar(1.0, -2 * std::numbers::pi * i * bin / Size(signal));
  }
  return std::abs(sum);
}

void ExpectDirectTransform(int size) {
  const Matrix signals(kLanes, size, NoisyTones(kLanes * size));
  std::vector<Lanes> lanes(size);
  RowsToLanes(signals.values(), size, lanes);
  PowerSpectrum spectrum(size);
  const std::span<const Lanes> power = spectrum.Compute(lanes);
  ASSERT_EQ(Size(power), size / 2 + 1);
  for (int bin = 0; bin < Size(power); ++bin) {
    const int lane = bin % kLanes;
    // A millionth of the loudest tone's magnitude.
    ASSERT_NEAR(std::sqrt(power[bin].values[lane]), DirectMagnitude(signals.Row(lane), bin),
                1.5e-3 * size)
        << "bin " << bin << " of " << size;
  }
}

TEST(PowerSpectrum, IsTheDirectTransformForAnyEvenSize) {
  for (int size = 2; size <= 130; size += 2) ExpectDirectTransform(size);
  for (const int size : {256, 400, 2 * 251, 512, 1102, 2048}) ExpectDirectTransform(size);
}

}  // namespace
}  // namespace jebena
