// Cuts a recording, as it arrives, into pieces of a bounded length. Each cut is at the quietest
// moment of the last third of what a piece may hold.
#pragma once

#include <functional>
#include <vector>

#include "feat/wave.h"

namespace jebena {

class PauseCutter {
 public:
  static constexpr float kLeastMaxSeconds = 3;

  struct Piece {
    double start;  // In seconds.
    Wave wave;
  };
  using PieceSink = std::function<void(const Piece&)>;

  PauseCutter(double max_seconds, PieceSink consume);

  void Add(Wave part);
  // The last piece, which is the whole of a recording that is short enough.
  Piece Finish() &&;

 private:
  double max_seconds_;
  PieceSink consume_;
  std::vector<Wave> parts_;
  double start_ = 0;
  double seconds_ = 0;  // Of the parts.
};

}  // namespace jebena
