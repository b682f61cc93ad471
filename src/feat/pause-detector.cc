#include "feat/pause-detector.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/integers.h"

namespace jebena {
namespace {

constexpr double kFrameSeconds = 0.01;
constexpr size_t kSmoothedFrames = 5;
constexpr double kLead = 0.3;  // Seconds of a pause that the next speech gets.

// In dB.
constexpr double kLeastDrop = 8;   // From the peak to a pause.
constexpr double kDeepest = 45;    // Differences further down are of no account.
constexpr double kResumption = 5;  // From a pause's mean to speech.

}  // namespace

// The energy is that of the differences between samples, in which hum and rumble count for little.
void PauseDetector::Add(const Wave& part, std::deque<Event>& events) {
  const int frame = std::max(static_cast<int>(kFrameSeconds * part.sample_rate), 1);
  last_.resize(part.channels());
  for (int first = 0; first < part.samples.cols();) {
    const int count = std::clamp(frame - samples_, 0, part.samples.cols() - first);
    for (int channel = 0; channel < part.channels(); ++channel) {
      for (const float sample : part.samples.Row(channel).subspan(first, count)) {
        const double step = sample - std::exchange(last_[channel], sample);
        energy_ += step * step;
      }
    }
    first += count;
    samples_ += count;
    if (samples_ < frame) break;
    seconds_ += static_cast<double>(samples_) / part.sample_rate;
    energies_.push_back(std::exchange(energy_, 0) / std::exchange(samples_, 0));
    EndFrame(events);
  }
}

void PauseDetector::EndFrame(std::deque<Event>& events) {
  if (energies_.size() > kSmoothedFrames) energies_.pop_front();
  const double mean = std::reduce(energies_.begin(), energies_.end()) / Size(energies_);
  const double level = 10 * std::log10(1 + mean);  // Digital silence is as loud as the lowest bit.
  if (pause_level_) {
    if (level < *pause_level_ + kResumption) return;
    latest_event_ = std::max(latest_event_, seconds_ - kLead);
    events.push_back({latest_event_, true});
    pause_level_.reset();
    levels_.clear();
    peak_ = 0;
  }
  peak_ = std::max(peak_, level);
  levels_.push_back(level);
  if (Size(levels_) > pause_ / kFrameSeconds + 1) levels_.pop_front();
  pause_level_ = LevelOfPause();
  if (!pause_level_) return;
  latest_event_ = seconds_ - std::min(pause_ / 4, kMostLag);
  events.push_back({latest_event_, false});
}

std::optional<double> PauseDetector::LevelOfPause() const {
  constexpr double kLongUtterance = 10;
  const double fraction =
      std::clamp(1.5 - 0.5 * (seconds_ - latest_event_) / kLongUtterance, 0.5, 1.0);
  const int frames = static_cast<int>(std::lround(fraction * pause_ / kFrameSeconds));
  if (Size(levels_) < frames) return std::nullopt;
  const auto first = levels_.end() - frames;
  const auto [least, most] = std::minmax_element(first, levels_.end());
  const double drop = peak_ - *most;
  const double range = *most - std::max(*least, peak_ - kDeepest);
  if (drop < kLeastDrop || range > drop / 2) return std::nullopt;
  return std::reduce(first, levels_.end()) / frames;
}

}  // namespace jebena
