// The folder of a recognizer that Jebena has trained or imported.
#pragma once

#include <filesystem>
#include <string>

#include "decode/search/recognizer.h"
#include "feat/front-end.h"
#include "feat/transform/sliding-cmvn.h"

namespace jebena {

class RecognizerFolder {
 public:
  // Any other is taken for Vosk's.
  static bool IsOurs(const std::filesystem::path& path) { return exists(path / "format"); }

  explicit RecognizerFolder(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] bool Has(std::string_view name) const { return exists(path_ / name); }
  // No character of the user's gets a meaning as an extended file name.
  [[nodiscard]] std::string PathOf(std::string_view name) const {
    return ("." / path_ / name).string();
  }

 private:
  std::filesystem::path path_;
};

// Longer audio is cut, which bounds the memory, and the time of attention. cutting() in the
// scripts' model/front_end.py has the same lengths, so that a stream gives the words of a file.
inline constexpr float kPieceSeconds = 60;
inline constexpr float kWaveformPieceSeconds = 30;

// From a piece of audio to the network's scaled outputs, as the scripts' steps do it for files.
class PieceScorer {
 public:
  // Without an `acoustic_scale`, it is that of decoding.
  PieceScorer(Device device, const RecognizerFolder& folder,
              std::optional<float> acoustic_scale = std::nullopt);

  [[nodiscard]] const Scorer& scorer() const { return scorer_; }
  [[nodiscard]] const RecognizerOptions& decoding() const { return settings_.decoding; }
  [[nodiscard]] int sample_rate() const;
  [[nodiscard]] double frame_shift() const;
  [[nodiscard]] float piece_seconds() const {
    return is_waveform() ? kWaveformPieceSeconds : kPieceSeconds;
  }

  // Empty if the piece is too short.
  Matrix Score(const Utterance& piece);

 private:
  struct Settings {
    Settings(const RecognizerFolder& folder, std::optional<float> acoustic_scale);

    ExtractionOptions extraction;
    std::optional<SlidingCmvnOptions> cmvn;
    FrameOptions frames = Scorer::DefaultOptions();
    RecognizerOptions decoding;
  };

  [[nodiscard]] bool is_waveform() const { return settings_.extraction.features.is_waveform; }

  Settings settings_;
  FrontEnd front_end_;
  Scorer scorer_;
};

}  // namespace jebena
