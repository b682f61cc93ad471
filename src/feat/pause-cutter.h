// Cuts a recording, as it arrives, into pieces of a bounded length. Such a cut is at the quietest
// moment of the last third of what a piece may hold. It can also cut at every pause, and leave out
// the middle of long ones. The pieces do not depend on the parts in which the recording arrives.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "feat/pause-detector.h"

namespace jebena {

struct Cutting {
  static constexpr float kLeastMaxSeconds = 3;
  static constexpr float kLeastPause = 0.1F;
  static constexpr float kMostPause = 10;

  void Validate() const;

  float max_seconds = 0;  // With 0, nothing is cut.
  float pause = 0;        // In seconds. With 0, only the length makes cuts.
};

class PauseCutter {
 public:
  struct Piece {
    // Those after the first are RECORDING.START, with the start in milliseconds.
    [[nodiscard]] std::string KeyIn(const std::string& recording) const;

    double start;  // In seconds.
    Wave wave;
  };
  using PieceSink = std::function<void(const Piece&)>;

  PauseCutter(const Cutting& cutting, PieceSink consume);

  void Add(Wave part);
  // The piece that is under way, if any.
  [[nodiscard]] std::optional<Piece> Unfinished() const;
  // The same at the end. It is the whole of a recording that had no cut.
  std::optional<Piece> Finish() &&;

 private:
  void CutWhile(double lag);
  // Hands on what lies before the sample, unless that is a pause.
  void CutAt(Wave all, int sample);

  double max_seconds_;
  PieceSink consume_;
  std::optional<PauseDetector> detector_;
  std::deque<PauseDetector::Event> events_;
  bool is_pause_ = false;
  std::vector<Wave> parts_;
  double start_ = 0;
  double seconds_ = 0;  // Of the parts.
};

}  // namespace jebena
