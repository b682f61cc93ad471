// Finds the pauses of a recording as it arrives, by its level alone. It looks at nothing ahead, so
// a file and a live stream get the same.
//
// A stretch is a pause if it is well below the loudest sound since the last pause, and the steadier
// the less far below it is. So steady noise makes a pause, and a quieter voice does not.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "feat/wave.h"

namespace jebena {

class PauseDetector {
 public:
  // An event lies at most this far before the end of what has arrived, in seconds.
  static constexpr double kMostLag = 0.5;

  // Each leaves a margin of the pause to the speech.
  struct Event {
    double seconds;
    bool is_start;  // Of speech after a pause; else its end.
  };

  // `pause` is in seconds. In a long utterance, half of it will do.
  explicit PauseDetector(double pause) : pause_(pause) {}

  // Appends to `events`. Ends and starts alternate.
  void Add(const Wave& part, std::deque<Event>& events);

 private:
  void EndFrame(std::deque<Event>& events);
  [[nodiscard]] std::optional<double> LevelOfPause() const;

  double pause_;
  double seconds_ = 0;       // Of the whole frames.
  std::vector<float> last_;  // Each channel's latest sample.
  double energy_ = 0;        // Of the frame so far.
  int samples_ = 0;
  std::deque<double> energies_;  // Of the latest frames, per sample.
  std::deque<double> levels_;    // Their moving mean, in dB.
  double latest_event_ = 0;
  double peak_ = 0;
  std::optional<double> pause_level_;  // While there is a pause.
};

}  // namespace jebena
