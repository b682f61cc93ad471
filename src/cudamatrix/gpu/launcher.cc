#include "cudamatrix/gpu/launcher.h"

#include <algorithm>

namespace jebena::gpu {

// The number of strips depends on the shape alone, so the order of the sums does too.
void Launcher::SumColumns(const ColumnSums& sums) {
  constexpr int kLeastRowsPerStrip = 8;
  constexpr int kMostStrips = 128;
  const int count = std::clamp(sums.in.rows() / kLeastRowsPerStrip, 1, kMostStrips);
  const CuSubMatrix both = strips_.Resize(2 * count, sums.in.cols());
  const CuSubMatrix firsts = both.Rows(0, count);
  const CuSubMatrix seconds = both.Rows(count, count);
  Kernel("sum_strips", EachElement(firsts), firsts, seconds, sums.in, sums.extra, sums.mean,
         sums.dropout_mask, sums.dropout_mask.rows(), sums.in.rows(), static_cast<int>(sums.terms),
         sums.function);
  for (const auto& [out, strips] : {std::pair(sums.first, firsts), {sums.second, seconds}}) {
    if (!out.empty()) Kernel("add_strips", EachElement(out), out, strips, count, sums.mode);
  }
}

}  // namespace jebena::gpu
