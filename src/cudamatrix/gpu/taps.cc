#include "cudamatrix/gpu/taps.h"

#include <algorithm>

#include "cudamatrix/gpu/overlap.h"

namespace jebena::gpu {
namespace {

// Rows between the tiles may hold anything.
bool CoverSource(const Taps& taps) {
  std::vector<std::pair<int, int>> ranges;
  for (const CuTile& tile : taps.tiles)
    ranges.emplace_back(FirstRowIn(taps.source, tile), tile.view.rows());
  std::ranges::sort(ranges);
  int covered = 0;
  for (const auto& [first, count] : ranges) {
    if (first > covered) return false;
    covered = std::max(covered, first + count);
  }
  return true;
}

}  // namespace

bool IsOneTile(const op::SplicedRows& x, int cols) {
  return x.tiles.size() == 1 && !x.ends_with_one && op::HasSize(x.tiles.front().view, x.rows, cols);
}

std::optional<Taps> TapsToStack(const op::SplicedRows& x, int other_cols) {
  if (x.tiles.empty() || IsOneTile(x, x.tiles.front().view.cols())) return std::nullopt;
  Taps taps{x.tiles};
  for (const CuTile& tile : x.tiles) {
    if (!ShareRows(x.tiles.front().view, tile.view)) return std::nullopt;
    if (taps.first_cols.empty() || taps.first_cols.back() != tile.first_col)
      taps.first_cols.push_back(tile.first_col);
  }
  taps.source = HullOf(x.tiles);
  constexpr int64_t kPassesOverACopy = 3;
  const int64_t width = taps.source.cols();
  const int64_t stacked =
      taps.source.rows() * (width + kPassesOverACopy * taps.count() * other_cols);
  const int64_t spliced = x.rows * (kPassesOverACopy * taps.count() * width + other_cols);
  return stacked < spliced && CoverSource(taps) ? std::optional(taps) : std::nullopt;
}

bool Rewrites(const Taps& taps) {
  for (size_t i = 0; i < taps.tiles.size(); ++i) {
    const CuTile& tile = taps.tiles[i];
    const auto overlaps = [&](const CuTile& earlier) {
      const int shift = FirstRowIn(taps.source, tile) - FirstRowIn(taps.source, earlier);
      return shift < earlier.view.rows() && -shift < tile.view.rows();
    };
    if (tile.mode == WriteMode::kOverwrite && std::ranges::any_of(taps.tiles.first(i), overlaps))
      return true;
  }
  return false;
}

bool CanStartInGemms(const op::TdnnGemmBackward& op) {
  const CuSubMatrix hull = HullOf(op.x_deriv);
  const auto is_plain = [&](const op::ScaledCopy& copy) {
    const CuSubMatrix& from = copy.from.view;
    const auto meets_it = [&](const op::ScaledCopy& other) {
      return Overlap(other.to, copy.to).exists;
    };
    return copy.mode == WriteMode::kOverwrite && ShareRows(copy.to, hull) &&
           Overlap(hull, copy.to).in_a.rows == copy.to.rows() &&
           std::ranges::count_if(op.start.copies, meets_it) == 1 &&
           (copy.from.is_constant
                ? copy.from.constant == 0
                : op::SameSize(from, copy.to) && (from == copy.to || !Overlap(from, hull).exists));
  };
  int rows = 0;
  for (const op::ScaledCopy& copy : op.start.copies) rows += copy.to.rows();
  return rows == hull.rows() && std::ranges::all_of(op.start.copies, is_plain) &&
         std::ranges::all_of(
             op.x_deriv, [](const CuTile& tile) { return tile.mode == WriteMode::kAccumulate; });
}

}  // namespace jebena::gpu
