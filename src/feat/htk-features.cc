#include "feat/htk-features.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace jebena {
namespace {

constexpr int kMfcc = 6;
constexpr int kFbank = 7;
constexpr int kWithEnergy = 0x40;
constexpr int kWithC0 = 0x2000;
constexpr double kPeriodsPerMillisecond = 1e4;

template <class T>
void WriteBigEndian(Writer& writer, T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  std::reverse(bytes.begin(), bytes.end());
  writer.Raw(bytes);
}

}  // namespace

void Codec<HtkFeatures>::Write(Writer& writer, const HtkFeatures& features) {
  const Matrix& values = features.values;
  const FeatureOptions& options = features.options;
  // Kaldi marks plain filter banks as having C0 too, and readers of its files expect that.
  const int kind =
      (options.cepstrum ? kMfcc : kFbank) | (options.use_energy ? kWithEnergy : kWithC0);
  const auto period = std::lround(options.frame.shift_ms * kPeriodsPerMillisecond);

  WriteBigEndian(writer, static_cast<int32_t>(values.rows()));
  WriteBigEndian(writer, static_cast<int32_t>(period));
  WriteBigEndian(writer, static_cast<int16_t>(values.cols() * sizeof(float)));
  WriteBigEndian(writer, static_cast<int16_t>(kind));
  for (const float value : values.values()) WriteBigEndian(writer, value);
}

}  // namespace jebena
