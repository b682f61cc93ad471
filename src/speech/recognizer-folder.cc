#include "speech/recognizer-folder.h"

#include "io/lines.h"

namespace jebena {

PieceScorer::Settings::Settings(const RecognizerFolder& folder,
                                std::optional<float> acoustic_scale) {
  const bool is_waveform = folder.Has("waveform.conf");
  extraction.features = is_waveform ? FeatureOptions::Waveform() : FeatureOptions::Fbank();
  extraction = FromConfig(folder.PathOf(is_waveform ? "waveform.conf" : "fbank.conf"), extraction);
  extraction.mix_channels = true;
  if (const std::string name = folder.PathOf("cmvn.conf");
      folder.Has("cmvn.conf") && std::filesystem::file_size(name) > 0) {
    cmvn = FromConfig<SlidingCmvnOptions>(name);
    WithContext(name, [&] { cmvn->Validate(); });
  }

  const std::string name = folder.PathOf("decode.conf");
  Options options;
  frames.Bind(options);
  decoding.Bind(options);
  ReadOptions(name, options);
  frames.acoustic_scale = acoustic_scale.value_or(frames.acoustic_scale);
  WithContext(name, [&] {
    frames.Validate();
    decoding.search.Validate();
  });
}

PieceScorer::PieceScorer(Device device, const RecognizerFolder& folder,
                         std::optional<float> acoustic_scale)
    : settings_(folder, acoustic_scale),
      front_end_(settings_.extraction),
      scorer_(device, folder.PathOf("final.mdl"), settings_.frames) {}

int PieceScorer::sample_rate() const {
  return static_cast<int>(settings_.extraction.features.frame.sample_frequency);
}

double PieceScorer::frame_shift() const {
  return 1e-3 * settings_.extraction.features.frame.shift_ms *
         settings_.frames.frame_subsampling_factor;
}

Matrix PieceScorer::Score(const Utterance& piece) {
  // A waveform is not padded, and the convolutions of one output span less than two shifts.
  if (piece.wave.length().Seconds() < 2 * frame_shift()) return {};
  Matrix features = front_end_.Compute(piece);
  if (settings_.cmvn) features = ApplySlidingCmvn(features, *settings_.cmvn);
  return scorer_.Score(piece.key, std::move(features));
}

}  // namespace jebena
