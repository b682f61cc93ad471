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

PauseCutter::PauseCutter(double max_seconds, PieceSink consume)
    : max_seconds_(max_seconds), consume_(std::move(consume)) {
  JEBENA_CHECK(max_seconds >= kLeastMaxSeconds);
}

void PauseCutter::Add(Wave part) {
  seconds_ += parts_.emplace_back(std::move(part)).length().Seconds();
  while (seconds_ > max_seconds_) {
    Wave all = Concatenate(std::exchange(parts_, {}));
    const int most = std::min(static_cast<int>(max_seconds_ * all.sample_rate), all.samples.cols());
    const int cut = QuietestSample(all, most - most / 3, most);
    seconds_ = parts_.emplace_back(Slice(all, cut, all.samples.cols())).length().Seconds();
    const Piece piece{start_, Slice(std::exchange(all, {}), 0, cut)};
    start_ += piece.wave.length().Seconds();
    consume_(piece);
  }
}

PauseCutter::Piece PauseCutter::Finish() && { return {start_, Concatenate(std::move(parts_))}; }

}  // namespace jebena
