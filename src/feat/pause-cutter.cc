#include "feat/pause-cutter.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/integers.h"
#include "feat/audio/track.h"

namespace jebena {
namespace {

constexpr double kFrameSeconds = 0.01;
constexpr int kPauseFrames = 50;  // Much longer than the closure of a stop.

// Of the differences between samples, in which hum and rumble count for little.
double LogEnergy(const Wave& wave, int first, int count) {
  double energy = count;  // Digital silence is no quieter than the lowest bit.
  for (int channel = 0; channel < wave.channels(); ++channel) {
    const std::span<const float> samples = wave.samples.Row(channel).subspan(first, count);
    for (int i = 1; i < count; ++i) energy += std::pow(samples[i] - samples[i - 1], 2);
  }
  return std::log(energy);
}

// The middle of the quietest stretch between these samples. Its middle counts most, so that the cut
// falls within a pause that is shorter than the stretch.
int QuietestSample(const Wave& wave, int begin, int end) {
  const int frame = std::max(static_cast<int>(kFrameSeconds * wave.sample_rate), 1);
  std::vector<double> levels;
  for (int first = begin; first + frame <= end; first += frame)
    levels.push_back(LogEnergy(wave, first, frame));
  std::pair<double, int> best(HUGE_VAL, end);
  for (int first = 0; first + kPauseFrames <= Size(levels); ++first) {
    double level = 0;
    for (int i = 0; i < kPauseFrames; ++i)
      level += std::min(i + 1, kPauseFrames - i) * levels[first + i];
    best = std::min(best, {level, begin + (first + kPauseFrames / 2) * frame});
  }
  return best.second;
}

Wave Slice(const Wave& wave, int begin, int end) {
  return {wave.sample_rate, wave.samples.Block(0, wave.channels(), begin, end - begin)};
}

}  // namespace

void Cutting::Validate() const {
  Require(max_seconds == 0 || max_seconds >= kLeastMaxSeconds,
          "--cut-after must be 0, or {} or more, found {}", kLeastMaxSeconds, max_seconds);
  Require(pause == 0 || (pause >= kLeastPause && pause <= kMostPause && max_seconds > 0),
          "--cut-at-pause must be 0, or with --cut-after from {} to {}, found {}", kLeastPause,
          kMostPause, pause);
}

std::string PauseCutter::Piece::KeyIn(const std::string& recording) const {
  return start == 0 ? recording : fmt::format("{}.{}", recording, std::llround(1000 * start));
}

PauseCutter::PauseCutter(const Cutting& cutting, PieceSink consume)
    : max_seconds_(cutting.max_seconds), consume_(std::move(consume)) {
  JEBENA_CHECK(max_seconds_ >= Cutting::kLeastMaxSeconds);
  if (cutting.pause > 0) detector_.emplace(cutting.pause);
}

void PauseCutter::Add(Wave part) {
  if (detector_) detector_->Add(part, events_);
  seconds_ += parts_.emplace_back(std::move(part)).length().Seconds();
  CutWhile(detector_ ? PauseDetector::kMostLag : 0);
}

// A cut for the length must wait until no event can come before it.
void PauseCutter::CutWhile(double lag) {
  while (!events_.empty() || seconds_ > max_seconds_ + lag) {
    const double due = events_.empty() ? HUGE_VAL : events_.front().seconds - start_;
    Wave all = Concatenate(std::exchange(parts_, {}));
    const int end = static_cast<int>(std::clamp<int64_t>(
        std::llround(std::min(due, max_seconds_) * all.sample_rate), 0, all.samples.cols()));
    if (due > max_seconds_) {
      const int quietest = QuietestSample(all, end - end / 3, end);
      CutAt(std::move(all), quietest);
      continue;
    }
    CutAt(std::move(all), end);
    is_pause_ = !events_.front().is_start;
    events_.pop_front();
  }
}

void PauseCutter::CutAt(Wave all, int sample) {
  seconds_ = parts_.emplace_back(Slice(all, sample, all.samples.cols())).length().Seconds();
  const Piece piece{start_, Slice(std::exchange(all, {}), 0, sample)};
  start_ += piece.wave.length().Seconds();
  if (!is_pause_) consume_(piece);
}

std::optional<PauseCutter::Piece> PauseCutter::Unfinished() const {
  if (is_pause_ || parts_.empty()) return std::nullopt;
  return Piece{start_, Concatenate(parts_)};
}

std::optional<PauseCutter::Piece> PauseCutter::Finish() && {
  CutWhile(0);
  if (is_pause_ || parts_.empty()) return std::nullopt;
  return Piece{start_, Concatenate(std::move(parts_))};
}

}  // namespace jebena
