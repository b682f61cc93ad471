// From audio, as it arrives, to a Vosk model's scaled log-likelihoods.
#pragma once

#include <deque>
#include <functional>

#include "exchange/vosk/settings.h"
#include "feat/band-check.h"
#include "feat/feature-stream.h"
#include "feat/ivector/ivector-stream.h"
#include "feat/resampler.h"
#include "feat/wave.h"
#include "nnet/model/acoustic-model.h"

namespace jebena {

class VoskScorer {
 public:
  // Reads the acoustic model and the front end. If two files do not fit, the error names both.
  VoskScorer(Device device, const VoskFolder& folder);

  [[nodiscard]] const VoskSettings& settings() const { return settings_; }
  [[nodiscard]] const TransitionModel& transitions() const { return model_.transitions; }

  // Of the recording, so far.
  [[nodiscard]] int frames_scored() const { return frames_scored_; }

  // For a new recording. The key seeds the dither.
  void Restart(std::string_view key);
  // `after_piece` is called after each fifth of a second, as Vosk's users hand audio over. Finish()
  // gives the last piece.
  void Accept(const Wave& wave, const std::function<void()>& after_piece);
  void Finish();

  // What each output frame from `first` on counts for the i-vector. The last weight also goes to
  // all later frames that have arrived. Earlier frames can no longer change.
  void Weigh(int first, std::span<const float> weights);
  // The frames before `first` no longer count.
  void ForgetSpeaker(int first);

  // Of the next chunk, if that is ready.
  std::optional<Matrix> NextScores();

  // In place of all those but Restart(), where nothing is known of silence, so that all frames
  // count for the i-vector. Gives the frames that have become ready.
  Matrix Score(const Wave& wave, bool is_last);

 private:
  void CheckDims(const VoskFolder& folder) const;
  void Append(const Matrix& features);

  VoskSettings settings_;
  AcousticModel model_;  // Its network moves into the computer.
  FeatureStream features_;
  DoubleMatrix global_cmvn_;
  std::optional<IvectorExtractor> extractor_;
  std::optional<StreamingComputer> computer_;
  BandCheck band_check_{settings_.features.frame.sample_frequency};

  // Of the recording.
  std::string key_;
  std::optional<ResamplerStream> resampler_;
  std::vector<float> samples_;  // Too few for a piece.
  std::optional<OnlineCmvn> cmvn_;
  std::optional<IvectorStream> ivectors_;
  std::deque<float> weights_;  // Of the input frames from `first_weighed_` on.
  int first_weighed_ = 0;
  int frames_scored_ = 0;
};

}  // namespace jebena
