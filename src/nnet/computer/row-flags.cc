#include "nnet/computer/row-flags.h"

#include <algorithm>

namespace jebena {
namespace {

Vector AllFlags(const std::vector<Layout>& layouts, const Shapes& shapes) {
  Vector flags;
  for (int v = 0; v < Size(layouts); ++v) {
    for (const Slot& slot : layouts[v].slots()) {
      const size_t first = flags.size();
      flags.resize(first + shapes.sequences());
      shapes.ForEachValid(v, slot, [&](int n) { flags[first + n] = 1; });
    }
  }
  return flags;
}

}  // namespace

void RowFlags::Set(const std::vector<Layout>& layouts, const Shapes& shapes) {
  sequences_ = shapes.sequences();
  expansion_.out = {};
  if (!shapes.differ()) return;
  std::vector<int> sorted = shapes.lengths();
  std::ranges::sort(sorted);

  first_slots_ = {0};
  valid_before_ = {0};
  Vector too_short;  // Per slot.
  bool goes_by_length = sorted.back() < 1 << std::numeric_limits<float>::digits;
  for (int v = 0; v < Size(layouts); ++v) {
    for (const Slot& slot : layouts[v].slots()) {
      const auto [count, least_length] = shapes.ValidityOf(v, slot);
      goes_by_length &= count == sorted.end() - std::ranges::lower_bound(sorted, least_length);
      too_short.push_back(static_cast<float>(least_length - 1));
      valid_before_.push_back(valid_before_.back() + count);
    }
    first_slots_.push_back(Size(too_short));
  }

  const CuSubMatrix flags(&flags_.Reserve(sizeof(float) * too_short.size() * sequences_), 0,
                          Size(too_short), sequences_, sequences_);
  if (!goes_by_length) return backend_.Upload(flags, AllFlags(layouts, shapes));
  const CuSubMatrix lengths = lengths_.Assign(
      Matrix(1, sequences_, Vector(shapes.lengths().begin(), shapes.lengths().end())));
  const CuSubMatrix limits = too_short_.Assign(Matrix(1, flags.rows(), std::move(too_short)));
  expansion_ = {Functor::kGreater, flags, {lengths, limits.AsColumn()}};
}

int RowFlags::SlotsInUse(int vertex, int first_slot, int slots) const {
  if (first_slots_.empty()) return slots;
  const auto first = valid_before_.begin() + first_slots_[vertex] + first_slot;
  return static_cast<int>(std::lower_bound(first + 1, first + slots, first[slots]) - first);
}

ValidRows RowFlags::Of(int vertex, int first_slot, int slots) const {
  const int rows = slots * sequences_;
  if (first_slots_.empty()) return {rows};
  const int begin = first_slots_[vertex];
  const int end = first_slots_[vertex + 1];
  if (valid_before_[end] - valid_before_[begin] == int64_t{end - begin} * sequences_) return {rows};
  const int first = begin + first_slot;
  return {static_cast<int>(valid_before_[first + slots] - valid_before_[first]),
          {flags_.get(), static_cast<size_t>(first) * sequences_, rows, 1, 1}};
}

}  // namespace jebena
