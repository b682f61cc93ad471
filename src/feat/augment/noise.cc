#include "feat/augment/noise.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/also-for-avx2.h"
#include "base/integers.h"
#include "feat/augment/stored-clip.h"
#include "io/script-file.h"

namespace jebena {
namespace {

// Adds `sound` from `start` on, over and over.
JEBENA_ALSO_FOR_AVX2 void AddLoop(std::span<float> signal, std::span<const float> sound,
                                  size_t start, float scale) {
  while (!signal.empty()) {
    const size_t count = std::min(signal.size(), sound.size() - start);
    for (size_t i = 0; i < count; ++i) signal[i] += scale * sound[start + i];
    signal = signal.subspan(count);
    start = 0;
  }
}

}  // namespace

JEBENA_ALSO_FOR_AVX2 float Rms(std::span<const float> signal) {
  std::array<float, 32> sums{};  // So many at once are quick, and round little.
  for (size_t first = 0; first < signal.size(); first += sums.size()) {
    const size_t count = std::min(sums.size(), signal.size() - first);
    for (size_t i = 0; i < count; ++i) sums[i] += signal[first + i] * signal[first + i];
  }
  const float squares = std::accumulate(sums.begin(), sums.end(), 0.0F);
  return std::sqrt(squares / static_cast<float>(std::max(Size(signal), 1)));
}

SyntheticNoise::SyntheticNoise() {
  constexpr int kSamples = 1 << 17;
  std::vector<float> white(kSamples);
  Random random(0);
  for (float& sample : white) sample = random.Gaussian();
  for (const float pole : {0.0F, 0.6F, 0.9F, 0.98F}) {
    std::vector<float>& table = tables_.emplace_back(kSamples);
    const float gain = std::sqrt(1 - pole * pole);
    float last = 0;
    // The second round starts from the end of the first, so that the table loops without a click.
    for (int i = 0; i < 2 * kSamples; ++i) {
      last = table[i % kSamples] = pole * last + gain * white[i % kSamples];
    }
  }
}

void SyntheticNoise::AddWhite(std::span<float> signal, float level, Random& random) const {
  AddLoop(signal, tables_.front(), random.Below(Size(tables_.front())), level);
}

void SyntheticNoise::AddAnyColor(std::span<float> signal, float level, Random& random) const {
  const std::vector<float>& table = tables_[random.Below(Size(tables_))];
  AddLoop(signal, table, random.Below(Size(table)), level);
}

SoundBank::SoundBank(const std::string& script, int sample_rate) : sample_rate_(sample_rate) {
  if (script.empty()) return;
  LineReader lines(script);
  while (const std::optional<ScriptEntry> entry = NextScriptEntry(lines)) {
    WithContext(entry->place, [&] {
      CheckNameFromFile(entry->name);
      Require(StoredClip(entry->name, sample_rate).size() > 0, "the audio has no samples");
    });
    locations_.push_back(entry->name);
  }
  Require(!empty(), "{}: it lists no audio", script);
}

void SoundBank::AddTo(std::span<float> signal, float level, Random& random) const {
  StoredClip clip(locations_[random.Below(Size(locations_))], sample_rate_);
  const int count = std::min(clip.size(), Size(signal));
  const std::vector<float> sound = clip.Read(random.Integer(0, clip.size() - count), count);
  const float rms = Rms(sound);
  if (rms > 0) AddLoop(signal, sound, count < Size(signal) ? random.Below(count) : 0, level / rms);
}

std::vector<float> SoundBank::Beginning(int max_samples, Random& random) const {
  StoredClip clip(locations_[random.Below(Size(locations_))], sample_rate_);
  return clip.Read(0, std::min(clip.size(), max_samples));
}

}  // namespace jebena
