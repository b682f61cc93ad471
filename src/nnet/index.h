#pragma once

#include <compare>

namespace jebena {

// Names one row of a node: n is the sequence within a minibatch, t the frame, which may be
// negative, and x a spare coordinate that is nearly always 0.
struct Index {
  int n = 0;
  int t = 0;
  int x = 0;

  auto operator<=>(const Index&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

// An index without its sequence. Plans are made of slots, so they fit any size of minibatch.
struct Slot {
  int x = 0;
  int t = 0;

  auto operator<=>(const Slot&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

}  // namespace jebena
