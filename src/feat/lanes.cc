#include "feat/lanes.h"

#include <bit>
#include <cstdint>
#include <numbers>

namespace jebena {
namespace {

using Floats = Lanes::Floats;
using UnalignedFloats [[gnu::aligned(sizeof(float)), gnu::may_alias]] = Floats;

// Transposes a square, by swapping ever larger blocks. Strides are in floats.
void Transpose(const float* in, size_t in_stride, float* out, size_t out_stride) {
  Floats rows[kLanes];  // NOLINT(modernize-avoid-c-arrays): std::array would drop the attributes.
  for (int i = 0; i < kLanes; ++i)
    rows[i] = *reinterpret_cast<const UnalignedFloats*>(in + i * in_stride);
  for (const int i : {0, 2, 4, 6}) {
    const Floats a = rows[i];
    rows[i] = __builtin_shufflevector(a, rows[i + 1], 0, 8, 2, 10, 4, 12, 6, 14);
    rows[i + 1] = __builtin_shufflevector(a, rows[i + 1], 1, 9, 3, 11, 5, 13, 7, 15);
  }
  for (const int i : {0, 1, 4, 5}) {
    const Floats a = rows[i];
    rows[i] = __builtin_shufflevector(a, rows[i + 2], 0, 1, 8, 9, 4, 5, 12, 13);
    rows[i + 2] = __builtin_shufflevector(a, rows[i + 2], 2, 3, 10, 11, 6, 7, 14, 15);
  }
  for (int i = 0; i < 4; ++i) {
    *reinterpret_cast<UnalignedFloats*>(out + i * out_stride) =
        __builtin_shufflevector(rows[i], rows[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    *reinterpret_cast<UnalignedFloats*>(out + (i + 4) * out_stride) =
        __builtin_shufflevector(rows[i], rows[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

}  // namespace

JEBENA_ALSO_FOR_AVX2 void RowsToLanes(std::span<const float> rows, size_t stride,
                                      std::span<Lanes> columns) {
  size_t i = 0;
  for (; i + kLanes <= columns.size(); i += kLanes) {
    Transpose(&rows[i], stride, reinterpret_cast<float*>(&columns[i]), kLanes);
  }
  for (; i < columns.size(); ++i) {
    for (int lane = 0; lane < kLanes; ++lane) columns[i].values[lane] = rows[lane * stride + i];
  }
}

JEBENA_ALSO_FOR_AVX2 void LanesToRows(std::span<const Lanes> columns, std::span<float> rows) {
  size_t i = 0;
  for (; i + kLanes <= columns.size(); i += kLanes) {
    Transpose(reinterpret_cast<const float*>(&columns[i]), kLanes, &rows[i], columns.size());
  }
  for (; i < columns.size(); ++i) {
    for (int lane = 0; lane < kLanes; ++lane) {
      rows[lane * columns.size() + i] = columns[i].values[lane];
    }
  }
}

// With x = m 2^e and m near 1, log m = 2 atanh((m - 1) / (m + 1)), whose series is short.
JEBENA_ALSO_FOR_AVX2 void TakeLogs(std::span<Lanes> values, float floor) {
  using Integers = int32_t __attribute__((vector_size(sizeof(Floats))));
  constexpr int kMantissaBits = 23;
  constexpr auto kLeastM = std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2);
  for (Lanes& lanes : values) {
    const Floats x = lanes.values < floor ? Floats() + floor : lanes.values;
    const Integers e = (reinterpret_cast<Integers>(x) - kLeastM) >> kMantissaBits;
    const auto m = reinterpret_cast<Floats>(reinterpret_cast<Integers>(x) - (e << kMantissaBits));
    const Floats s = (m - 1) / (m + 1);
    const Floats q = s * s;
    const Floats log_m =
        s * (2 + q * (2.0F / 3 + q * (2.0F / 5 + q * (2.0F / 7 + q * (2.0F / 9)))));
    // The last term is NaN unless x is finite.
    lanes.values = __builtin_convertvector(e, Floats) * std::numbers::ln2_v<float> + log_m + x * 0;
  }
}

}  // namespace jebena
