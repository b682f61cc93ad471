#include "feat/feature-extractor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/log.h"
#include "feat/dot.h"

namespace jebena {
namespace {

float FlooredLog(float energy) {
  return std::log(std::max(energy, std::numeric_limits<float>::epsilon()));
}

int FftSize(const FeatureOptions& options, int frame_length) {
  if (options.round_to_power_of_two) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(frame_length)));
  }
  Require(frame_length % 2 == 0,
          "--round-to-power-of-two=false needs an even number of samples per frame, found {}",
          frame_length);
  return frame_length;
}

}  // namespace

void FeatureOptions::Bind(Options& options) {
  frame.Bind(options);
  options.Bind("dither", dither, "Standard deviation of the noise to add; 0 for none");
  options.Bind("remove-dc-offset", remove_dc_offset, "Subtract each frame's mean");
  window.Bind(options);
  options.Bind("round-to-power-of-two", round_to_power_of_two, "Pad frames with zeros for the FFT");
  mel.Bind(options);
  options.Bind("vtln-warp", vtln_warp, "VTLN warp factor, unless --vtln-map gives them");
  if (cepstrum) {
    cepstrum->Bind(options);
    options.Bind("use-energy", use_energy, "Put the log energy in place of the zeroth coefficient");
  } else {
    options.Bind("use-power", use_power, "Filter the power spectrum; if false, the magnitudes");
    options.Bind("use-log-fbank", use_log, "Take the logarithm of the filters' outputs");
    options.Bind("use-energy", use_energy, "Add the log energy as the first column");
  }
  options.Bind("raw-energy", raw_energy, "Measure the energy before pre-emphasis and the window");
  options.Bind("energy-floor", energy_floor, "Lowest energy, before the logarithm");
  options.Bind("htk-compat", htk_compat, "Put the energy, or sqrt(2) times C0, in the last column");
  options.Ignore("max-feature-vectors");
}

FeatureExtractor::FeatureExtractor(const FeatureOptions& options)
    : options_(options),
      framer_(options.frame),
      dither_(options.dither),
      window_(options.window, framer_.length()),
      fft_size_(FftSize(options, framer_.length())),
      power_spectrum_(fft_size_),
      mel_banks_(options.mel, Shape(), options.vtln_warp),
      ones_(framer_.length(), 1),
      frame_(framer_.length()),
      shaped_(fft_size_),
      spectrum_(fft_size_ / 2 + kDotBlock),
      mel_energies_(options.mel.bins) {
  if (options.cepstrum) cepstrum_.emplace(*options.cepstrum, options.mel.bins);
  if (const int empty = mel_banks_.CountEmptyFilters(); empty > 0) {
    Warn("{} of the {} mel filters cover no bin of the FFT and stay constant; lower --num-mel-bins",
         empty, options.mel.bins);
  }
}

void FeatureExtractor::SetWarp(float warp) {
  if (warp != mel_banks_.warp()) mel_banks_ = MelBanks(options_.mel, Shape(), warp);
}

Matrix FeatureExtractor::Compute(std::span<const float> signal, uint64_t seed) {
  const int frames = framer_.CountFrames(std::ssize(signal));
  if (frames == 0) return {};
  Matrix features(frames, Dim());
  for (int t = 0; t < frames; ++t) {
    framer_.Cut(signal, t, frame_);
    if (options_.dither != 0) dither_.Add(seed, t, frame_);
    if (options_.remove_dc_offset) RemoveMean();
    window_.Apply(frame_, shaped_);
    ComputeMelEnergies();
    FillRow(features.Row(t));
  }
  return features;
}

SpectrumShape FeatureExtractor::Shape() const {
  return {.sample_frequency = options_.frame.sample_frequency, .fft_size = fft_size_};
}

int FeatureExtractor::Dim() const {
  return cepstrum_ ? cepstrum_->dim() : options_.mel.bins + (options_.use_energy ? 1 : 0);
}

void FeatureExtractor::RemoveMean() {
  const float mean = Dot(frame_, ones_) / static_cast<float>(frame_.size());
  for (float& sample : frame_) sample -= mean;
}

void FeatureExtractor::ComputeMelEnergies() {
  power_spectrum_.Compute(shaped_, spectrum_);
  if (!options_.use_power) {
    for (float& value : spectrum_) value = std::sqrt(value);
  }
  mel_banks_.Apply(spectrum_, mel_energies_);
  if (options_.use_log) {
    for (float& energy : mel_energies_) energy = FlooredLog(energy);
  }
}

float FeatureExtractor::LogEnergy() const {
  const std::vector<float>& samples = options_.raw_energy ? frame_ : shaped_;
  return FlooredLog(std::max(Dot(samples, samples), options_.energy_floor));
}

void FeatureExtractor::FillRow(std::span<float> row) const {
  if (cepstrum_) {
    cepstrum_->Apply(mel_energies_, row);
  } else {
    std::copy_backward(mel_energies_.begin(), mel_energies_.end(), row.end());
  }
  if (options_.use_energy) row[0] = LogEnergy();
  if (options_.htk_compat && (options_.use_energy || cepstrum_)) {
    if (!options_.use_energy) row[0] *= std::numbers::sqrt2_v<float>;
    std::rotate(row.begin(), row.begin() + 1, row.end());
  }
}

}  // namespace jebena
