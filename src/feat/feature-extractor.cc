#include "feat/feature-extractor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/log.h"
#include "feat/audio/full-scale.h"

namespace jebena {
namespace {

constexpr float kLeastEnergy = std::numeric_limits<float>::epsilon();

JEBENA_ALSO_FOR_AVX2 void RemoveMean(std::span<Lanes> frame) {
  const Lanes sum = SumOver(Size(frame), [&](int i) { return frame[i]; });
  const Lanes mean = sum / static_cast<float>(frame.size());
  for (Lanes& sample : frame) sample = sample - mean;
}

JEBENA_ALSO_FOR_AVX2 Lanes Energy(std::span<const Lanes> frame) {
  return SumOver(Size(frame), [&](int i) { return frame[i] * frame[i]; });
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
  if (is_waveform) {
    return options.Bind("normalize", normalize_waveform,
                        "Give each utterance the mean 0 and the variance 1");
  }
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
      cut_(kLanes, framer_.length()),
      frame_(framer_.length()),
      windowed_(fft_size_),
      mel_energies_(options.mel.bins) {
  if (options.cepstrum) cepstrum_.emplace(*options.cepstrum, options.mel.bins);
  row_.resize(Dim());
  if (const int empty = mel_banks_.CountEmptyFilters(); empty > 0 && !options.is_waveform) {
    Warn("{} of the {} mel filters cover no bin of the FFT and stay constant; lower --num-mel-bins",
         empty, options.mel.bins);
  }
}

// Each row goes back through the window, the pre-emphasis and the removal of the mean.
LinearStages FeatureExtractor::ToMatrices() const {
  const int bins = fft_size_ / 2;
  const int length = framer_.length();
  Matrix spectrum(2 * bins, length);
  for (int row = 0; row < spectrum.rows(); ++row) {
    DoubleVector weights(length);
    for (int i = 0; i < length; ++i) {
      const double angle = 2 * std::numbers::pi * (row % bins) * i / fft_size_;
      const double weight = window_.weights()[i] * (row < bins ? std::cos(angle) : std::sin(angle));
      weights[i] += weight;
      weights[std::max(i - 1, 0)] -= options_.window.preemphasis * weight;
    }
    const double mean =
        options_.remove_dc_offset ? std::reduce(weights.begin(), weights.end()) / length : 0;
    for (int i = 0; i < length; ++i) spectrum(row, i) = static_cast<float>(weights[i] - mean);
  }
  return {std::move(spectrum), mel_banks_.ToMatrix(bins),
          cepstrum_ ? cepstrum_->basis() : Matrix()};
}

void FeatureExtractor::SetWarp(float warp) {
  if (warp != mel_banks_.warp()) mel_banks_ = MelBanks(options_.mel, Shape(), warp);
}

Matrix FeatureExtractor::Compute(std::span<const float> signal, uint64_t seed) {
  const int frames = framer_.CountFrames(std::ssize(signal));
  if (frames == 0) return {};
  if (options_.is_waveform) return Waveform(signal, frames);
  Vector values(RoundUp<size_t>(frames, kLanes) * row_.size());
  for (int64_t first = 0; first < frames; first += kLanes) {
    LoadFrames(signal, static_cast<int>(first), frames, seed);
    ComputeRows();
    LanesToRows(row_, std::span(values).subspan(first * row_.size()));
  }
  values.resize(frames * row_.size());
  return {frames, Dim(), std::move(values)};
}

Matrix FeatureExtractor::Waveform(std::span<const float> signal, int frames) const {
  double mean = 0;
  double scale = 1 / kFullScale;
  if (options_.normalize_waveform) {
    const auto size = static_cast<double>(signal.size());
    mean = std::accumulate(signal.begin(), signal.end(), 0.0) / size;
    const double squares = std::transform_reduce(signal.begin(), signal.end(), 0.0, std::plus(),
                                                 [=](float x) { return (x - mean) * (x - mean); });
    scale /= std::sqrt(squares / size * scale * scale + kWaveformEpsilon);
  }
  Matrix rows(frames, framer_.length());
  for (int frame = 0; frame < frames; ++frame) framer_.Cut(signal, frame, rows.Row(frame));
  for (float& sample : rows.values()) sample = static_cast<float>((sample - mean) * scale);
  return rows;
}

void FeatureExtractor::LoadFrames(std::span<const float> signal, int first, int frames,
                                  uint64_t seed) {
  const std::span<const float> samples = framer_.Within(signal, first, kLanes);
  if (!samples.empty() && options_.dither == 0)
    return RowsToLanes(samples, framer_.shift(), frame_);
  // Lanes beyond the last frame keep what they held, and their rows are dropped.
  for (int lane = 0; lane < std::min(kLanes, frames - first); ++lane) {
    framer_.Cut(signal, first + lane, cut_.Row(lane));
    if (options_.dither != 0) dither_.Add(seed, first + lane, cut_.Row(lane));
  }
  RowsToLanes(cut_.values(), cut_.cols(), frame_);
}

SpectrumShape FeatureExtractor::Shape() const {
  return {.sample_frequency = options_.frame.sample_frequency, .fft_size = fft_size_};
}

int FeatureExtractor::Dim() const {
  if (options_.is_waveform) return framer_.length();
  return cepstrum_ ? cepstrum_->dim() : options_.mel.bins + (options_.use_energy ? 1 : 0);
}

void FeatureExtractor::ComputeRows() {
  if (options_.remove_dc_offset) RemoveMean(frame_);
  window_.Apply(frame_, windowed_);
  const Lanes log_energy = options_.use_energy ? LogEnergy() : Lanes();
  ComputeMelEnergies();
  if (cepstrum_) {
    cepstrum_->Apply(mel_energies_, row_);
  } else {
    std::copy_backward(mel_energies_.begin(), mel_energies_.end(), row_.end());
  }
  if (options_.use_energy) row_[0] = log_energy;
  if (options_.htk_compat && (options_.use_energy || cepstrum_)) {
    if (!options_.use_energy) row_[0] = row_[0] * std::numbers::sqrt2_v<float>;
    std::rotate(row_.begin(), row_.begin() + 1, row_.end());
  }
}

// Overwrites windowed_.
void FeatureExtractor::ComputeMelEnergies() {
  const std::span<Lanes> spectrum = power_spectrum_.Compute(windowed_);
  if (!options_.use_power) {
    for (Lanes& bin : spectrum) bin.Map([](float power) { return std::sqrt(power); });
  }
  mel_banks_.Apply(spectrum, mel_energies_);
  if (options_.use_log) TakeLogs(mel_energies_, kLeastEnergy);
}

Lanes FeatureExtractor::LogEnergy() const {
  Lanes energy = Energy(options_.raw_energy ? frame_ : windowed_);
  TakeLogs({&energy, 1}, std::max(kLeastEnergy, options_.energy_floor));
  return energy;
}

}  // namespace jebena
