#include "feat/lanes.h"

namespace jebena {

JEBENA_ALSO_FOR_AVX2 void RowsToLanes(std::span<const float> rows, size_t stride,
                                      std::span<Lanes> columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    for (int lane = 0; lane < kLanes; ++lane) columns[i].values[lane] = rows[lane * stride + i];
  }
}

JEBENA_ALSO_FOR_AVX2 void LanesToRows(std::span<const Lanes> columns, std::span<float> rows) {
  for (size_t i = 0; i < columns.size(); ++i) {
    for (int lane = 0; lane < kLanes; ++lane) {
      rows[lane * columns.size() + i] = columns[i].values[lane];
    }
  }
}

}  // namespace jebena
