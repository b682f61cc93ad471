// Mel filter banks and MFCCs of a signal. Each frame goes through:
//
//   dither -> remove the mean -> pre-emphasis and window -> spectrum -> mel filters -> log
//
// and, for MFCCs, a cosine transform. After the dither, kLanes frames go side by side.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/options.h"
#include "feat/cepstrum.h"
#include "feat/dither.h"
#include "feat/framer.h"
#include "feat/lanes.h"
#include "feat/mel-banks.h"
#include "feat/power-spectrum.h"
#include "feat/window.h"
#include "matrix/matrix.h"

namespace jebena {

struct FeatureOptions {
  static FeatureOptions Fbank() { return {}; }
  static FeatureOptions Mfcc() { return {.cepstrum = CepstrumOptions(), .use_energy = true}; }

  static FeatureOptions Waveform() {
    return {.frame = {.length_ms = 0.3125, .shift_ms = 0.3125}, .is_waveform = true, .dither = 0};
  }

  void Bind(Options& options);

  FramingOptions frame;
  WindowOptions window;
  MelOptions mel;
  std::optional<CepstrumOptions> cepstrum;  // Makes MFCCs of filter banks.

  // A frame is then its samples, from -1 to 1, or at the mean 0 and the variance 1 over the signal.
  bool is_waveform = false;
  bool normalize_waveform = true;
  float dither = 1;
  bool remove_dc_offset = true;
  bool round_to_power_of_two = true;
  bool use_power = true;
  bool use_log = true;
  bool use_energy = false;
  bool raw_energy = true;
  float energy_floor = 0;
  bool htk_compat = false;
  float vtln_warp = 1;
};

// The steps that are linear, each as a matrix with a row for each of its outputs.
struct LinearStages {
  Matrix spectrum;  // From a frame's samples to the real parts of its bins, and the imaginary ones.
  Matrix mel_banks;
  Matrix cepstrum;  // Empty for filter banks.
};

inline constexpr float kWaveformEpsilon = 1e-7F;  // Added to the variance.

class FeatureExtractor {
 public:
  // Throws if the options make no sense.
  explicit FeatureExtractor(const FeatureOptions& options);

  [[nodiscard]] int Dim() const;

  [[nodiscard]] LinearStages ToMatrices() const;

  // Replaces the warp of the options.
  void SetWarp(float warp);

  // A row per frame; 0 x 0 if there is none. `seed` decides the dither.
  Matrix Compute(std::span<const float> signal, uint64_t seed);

 private:
  [[nodiscard]] SpectrumShape Shape() const;
  [[nodiscard]] Matrix Waveform(std::span<const float> signal, int frames) const;
  void LoadFrames(std::span<const float> signal, int first, int frames, uint64_t seed);
  void ComputeRows();
  void ComputeMelEnergies();
  [[nodiscard]] Lanes LogEnergy() const;

  FeatureOptions options_;
  Framer framer_;
  Dither dither_;
  FrameWindow window_;
  int fft_size_;
  PowerSpectrum power_spectrum_;
  MelBanks mel_banks_;
  std::optional<Cepstrum> cepstrum_;

  // The stages of the current frames.
  Matrix cut_;  // A row per lane.
  std::vector<Lanes> frame_;
  std::vector<Lanes> windowed_;  // Padded with zeros to fft_size_.
  std::vector<Lanes> mel_energies_;
  std::vector<Lanes> row_;
};

}  // namespace jebena
