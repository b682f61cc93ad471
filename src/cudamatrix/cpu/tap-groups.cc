#include "cudamatrix/cpu/tap-groups.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/integers.h"
#include "cudamatrix/cpu/host-buffer.h"

namespace jebena::cpu {
namespace {

constexpr int kMostTaps = 3;
constexpr int kNone = -1;

// The rows of a minibatch's sequences lie together and behave alike, so the pattern is sought among
// blocks of this many rows.
int BlockRows(CuTiledMatrix tiles, const CuSubMatrix& hull, int rows) {
  for (const CuTile& tile : tiles)
    rows = std::gcd(std::gcd(rows, tile.view.rows()),
                    std::gcd(tile.first_row, FirstRowIn(hull, tile)));
  return rows;
}

// A block of the result, and the number of the source block that each tap gives it.
struct Result {
  std::byte* row = nullptr;
  bool accumulates = false;
  std::array<int, kMostTaps> sources = {kNone, kNone, kNone};
};

std::byte* RowBytes(const CuSubMatrix& matrix, int row) {
  return static_cast<std::byte*>(RowAddress(matrix, row));
}

// Results in which each reads the sources of the one before, moved on by one.
class Chains {
 public:
  Chains(std::span<const Result> results, int taps, int sources)
      : next_(results.size(), kNone), position_(results.size()) {
    std::vector<int> first_reader(sources, kNone);
    for (int r = 0; r < Size(results); ++r) {
      if (results[r].sources[0] != kNone) first_reader[results[r].sources[0]] = r;
    }
    std::vector<bool> follows(results.size());
    for (int r = 0; r < Size(results); ++r) {
      const auto& own = results[r].sources;
      const int next = own[1] == kNone ? kNone : first_reader[own[1]];
      if (next == kNone || follows[next]) continue;
      if (!std::equal(own.begin() + 1, own.begin() + taps, results[next].sources.begin())) continue;
      next_[r] = next;
      follows[next] = true;
    }
    std::vector<int> acyclic(results.size(), kNone);  // A cycle has no head, and so falls apart.
    for (int head = 0; head < Size(results); ++head) {
      for (int r = head; !follows[head] && next_[r] != kNone; r = next_[r]) {
        acyclic[r] = next_[r];
        position_[next_[r]] = position_[r] + 1;
      }
    }
    next_ = std::move(acyclic);
    for (const int position : position_) {
      if (position >= Size(counts_)) counts_.resize(position + 1);
      ++counts_[position];
    }
  }

  [[nodiscard]] int Next(int result) const { return next_[result]; }
  [[nodiscard]] int PositionOf(int result) const { return position_[result]; }
  [[nodiscard]] int longest() const { return Size(counts_); }

  [[nodiscard]] int64_t Products(const Scheme& scheme) const {
    int64_t groups = 0;
    for (int at = 0; at < Size(counts_); at += scheme.results()) {
      groups += counts_[at];
    }
    return groups * scheme.products;
  }

 private:
  std::vector<int> next_;
  std::vector<int> position_;  // In its chain.
  std::vector<int> counts_;    // Of the results at each position.
};

// Appends the like of the last group for the other rows of its blocks.
void RepeatLast(std::vector<Group>& groups, int block, const CuSubMatrix& sources,
                const CuSubMatrix& out) {
  const auto steps_of = [](const auto& rows, const CuSubMatrix& matrix) {
    std::array<size_t, Scheme::kMost> steps{};
    for (int i = 0; i < Scheme::kMost; ++i)
      steps[i] = rows[i] == nullptr ? 0 : SizeOf(matrix.type()) * matrix.stride();
    return steps;
  };
  const Group first = groups.back();
  const auto source_steps = steps_of(first.sources, sources);
  const auto result_steps = steps_of(first.results, out);
  for (int row = 1; row < block; ++row) {
    Group& group = groups.emplace_back(first);
    for (int i = 0; i < Scheme::kMost; ++i) {
      group.sources[i] = first.sources[i] + row * source_steps[i];
      group.results[i] = first.results[i] + row * result_steps[i];
    }
  }
}

Groups FormGroups(std::span<const Result> results, const CuSubMatrix& out, int taps,
                  const CuSubMatrix& sources, int block, Grouping grouping) {
  const Chains chains(results, taps, sources.rows() / block);
  const Scheme* best = &kSchemes[taps - 1];
  for (const Scheme& scheme : kSchemes) {
    if (grouping == Grouping::kCheapest && scheme.taps == taps &&
        chains.Products(scheme) < chains.Products(*best))
      best = &scheme;
  }
  std::vector<char> starts_group(chains.longest());  // A division per row would cost too much.
  for (int at = 0; at < chains.longest(); at += best->results()) starts_group[at] = 1;
  Groups grouped{best, sources.type(), out.type()};
  grouped.groups.reserve(chains.Products(*best) / best->products * block);
  for (int first = 0; first < Size(results); ++first) {
    if (starts_group[chains.PositionOf(first)] == 0) continue;
    Group& group = grouped.groups.emplace_back();
    for (int i = 0, r = first; i < best->results() && r != kNone; ++i, r = chains.Next(r)) {
      group.results[i] = results[r].row;
      group.accumulates[i] = results[r].accumulates;
      for (int tap = 0; tap < taps; ++tap) {
        const int source = results[r].sources[tap];
        group.sources[i + tap] = source == kNone ? nullptr : RowBytes(sources, source * block);
      }
    }
    if (block > 1) RepeatLast(grouped.groups, block, sources, out);
  }
  return grouped;
}

// Whether a row is read by both taps.
bool Overlap(const TapSet& set, int tap, int other) {
  const auto end = [](const CuSubMatrix& view) {
    return view.offset() + size_t{1} * view.rows() * view.stride();
  };
  for (const CuTile& a : set.tiles) {
    for (const CuTile& b : set.tiles) {
      if (a.first_col == set.first_col + tap * set.width &&
          b.first_col == set.first_col + other * set.width && a.view.offset() < end(b.view) &&
          b.view.offset() < end(a.view))
        return true;
    }
  }
  return false;
}

// Of three taps at a stride of two, only the outer ones share rows. If those come first, Winograd's
// algorithm can have them by themselves.
std::optional<TapSet> SplitOffLoneTap(TapSet& set) {
  if (set.taps != 3 || !Overlap(set, 0, 1) || Overlap(set, 1, 2) || Overlap(set, 0, 2))
    return std::nullopt;
  const int col = set.first_col + 2 * set.width;
  const auto first = std::ranges::find(set.tiles, col, &CuTile::first_col);
  const TapSet lone{{first, set.tiles.end()}, col, set.width, 1};
  set = {{set.tiles.begin(), first}, set.first_col, set.width, 2};
  return lone;
}

}  // namespace

std::vector<TapSet> TapSetsOf(CuTiledMatrix tiles) {
  std::vector<TapSet> sets;
  for (const CuTile& tile : tiles) {
    TapSet* last = sets.empty() ? nullptr : &sets.back();
    const int cols = tile.view.cols();
    const bool is_next_tap = last != nullptr && last->taps < kMostTaps &&
                             tile.first_col == last->first_col + last->taps * cols;
    if (last != nullptr && ShareRows(last->tiles.front().view, tile.view) &&
        (is_next_tap || tile.first_col == last->tiles.back().first_col)) {
      last->tiles = {last->tiles.data(), last->tiles.size() + 1};
      last->taps += is_next_tap ? 1 : 0;
    } else {
      sets.push_back({{&tile, 1}, tile.first_col, cols, 1});
    }
  }
  for (size_t i = 0; i < sets.size(); ++i) {
    if (const std::optional<TapSet> rest = SplitOffLoneTap(sets[i]))
      sets.insert(sets.begin() + static_cast<ptrdiff_t>(i) + 1, *rest);
  }
  return sets;
}

Groups GroupReaders(const TapSet& set, const CuSubMatrix& out, WriteMode mode, Grouping grouping) {
  const CuSubMatrix hull = HullOf(set.tiles);
  const int block = BlockRows(set.tiles, hull, out.rows());
  std::vector<Result> results(out.rows() / block);
  for (int i = 0; i < Size(results); ++i)
    results[i] = {RowBytes(out, i * block), mode == WriteMode::kAccumulate};
  for (const CuTile& tile : set.tiles) {
    const int tap = (tile.first_col - set.first_col) / set.width;
    const int source = FirstRowIn(hull, tile) / block;
    const int result = tile.first_row / block;
    for (int i = 0; i * block < tile.view.rows(); ++i)
      results[result + i].sources[tap] = source + i;
  }
  return FormGroups(results, out, set.taps, hull, block, grouping);
}

std::optional<Groups> GroupWriters(const TapSet& set, const CuSubMatrix& in, Grouping grouping) {
  const CuSubMatrix hull = HullOf(set.tiles);
  const int block = BlockRows(set.tiles, hull, in.rows());
  std::vector<Result> results(hull.rows() / block);
  for (const CuTile& tile : set.tiles) {
    const int tap = (tile.first_col - set.first_col) / set.width;
    const int source = tile.first_row / block;
    const int first = FirstRowIn(hull, tile) / block;
    for (int i = 0; i * block < tile.view.rows(); ++i) {
      Result& result = results[first + i];
      if (result.row == nullptr || tile.mode == WriteMode::kOverwrite) {
        result = {RowBytes(tile.view, i * block), tile.mode == WriteMode::kAccumulate};
      }
      if (result.sources[tap] != kNone) return std::nullopt;
      result.sources[tap] = source + i;
    }
  }
  std::erase_if(results, [](const Result& result) { return result.row == nullptr; });
  return FormGroups(results, hull, set.taps, in, block, grouping);
}

}  // namespace jebena::cpu
