#include "exchange/vosk/scorer.h"

#include <array>
#include <cmath>

#include "base/random.h"
#include "feat/channel-mixer.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

using enum VoskFile;

constexpr int kPiecesPerSecond = 5;
constexpr double kResamplingCutoff = 0.5;

}  // namespace

VoskScorer::VoskScorer(Device device, const VoskFolder& folder)
    : settings_(VoskSettings::Read(folder)),
      model_(ReadAcousticModel(folder.ToRead(kModel))),
      features_(WithContext(folder.PathOf(settings_.features_file),
                            [&] { return FeatureStream(settings_.features); })) {
  WithContext(folder.PathOf(kModel), [&] {
    const int outputs = AcousticDim(model_.network);
    Require(outputs == transitions().NumPdfs(),
            "the network has {} outputs, but the transition model has {} pdfs", outputs,
            transitions().NumPdfs());
  });
  if (folder.Has(kGlobalCmvn)) global_cmvn_ = ReadObject<DoubleMatrix>(folder.ToRead(kGlobalCmvn));
  if (TakesIvectors(model_.network)) {
    auto options = IvectorExtractorOptions::AsInVosk(folder.PathOf(kIvectorFolder));
    options.extractor_file = folder.ToRead(kIvectorExtractor);
    extractor_.emplace(options);
  }
  CheckDims(folder);
  WithContext(folder.PathOf(kModel),
              [&] { computer_.emplace(device, std::move(model_.network), settings_.streaming); });
}

void VoskScorer::CheckDims(const VoskFolder& folder) const {
  const auto require_equal = [](int dim, const std::string& source, int wanted,
                                const std::string& taker) {
    Require(dim == wanted,
            "{}: it gives dim {}, but {} takes dim {}; is one of them from another model?", source,
            dim, taker, wanted);
  };
  const std::string features = folder.PathOf(settings_.features_file);
  const std::string model = folder.PathOf(kModel);
  require_equal(features_.Dim(), features, model_.network.Dim("input"), model);
  if (folder.Has(kGlobalCmvn)) {
    WithContext(folder.PathOf(kGlobalCmvn),
                [&] { CheckCmvnStats(global_cmvn_, {}, features_.Dim()); });
  }
  if (!extractor_) {
    return Require(!folder.Has(kIvectorExtractor),
                   "{}: {} takes no i-vectors; is one of them from another model?",
                   folder.PathOf(kIvectorExtractor), model);
  }
  require_equal(features_.Dim(), features, extractor_->feature_dim(),
                extractor_->options().global_cmvn_file);
  require_equal(extractor_->dim(), folder.PathOf(kIvectorExtractor), model_.network.Dim("ivector"),
                model);
}

void VoskScorer::Restart(std::string_view key) {
  key_ = key;
  resampler_.reset();
  samples_.clear();
  features_.Restart(DeriveSeed(0, key));
  if (!global_cmvn_.empty()) cmvn_.emplace(OnlineCmvnOptions::AsInVosk(), global_cmvn_);
  if (extractor_) ivectors_.emplace(*extractor_);
  weights_.clear();
  first_weighed_ = frames_scored_ = 0;
  computer_->Restart();
}

void VoskScorer::Accept(const Wave& wave, const std::function<void()>& after_piece) {
  if (wave.channels() > 1) return Accept(MixChannels(wave), after_piece);
  const auto rate = static_cast<int>(settings_.features.frame.sample_frequency);
  band_check_.WarnIfNarrow(key_, wave.sample_rate);
  if (wave.sample_rate != rate && !resampler_) {
    resampler_.emplace(Resampler(wave.sample_rate, rate, kResamplingCutoff));
  }
  const std::span<const float> given = wave.samples.values();
  const std::vector<float> more =
      resampler_ ? resampler_->Append(given) : Vector(given.begin(), given.end());
  samples_.insert(samples_.end(), more.begin(), more.end());

  const size_t piece = rate / kPiecesPerSecond;
  size_t done = 0;
  for (; done + piece <= samples_.size(); done += piece) {
    Append(features_.Append(std::span(samples_).subspan(done, piece)));
    after_piece();
  }
  samples_.erase(samples_.begin(), samples_.begin() + static_cast<ptrdiff_t>(done));
}

void VoskScorer::Finish() {
  if (resampler_) std::ranges::copy(resampler_->Finish(), std::back_inserter(samples_));
  Append(features_.Append(samples_));
  Append(features_.Finish());
  if (ivectors_) ivectors_->Finish();
  computer_->Finish();
}

void VoskScorer::Append(const Matrix& features) {
  RequireFinite(features);
  if (ivectors_) ivectors_->Append(features);
  computer_->Append(cmvn_ ? cmvn_->Apply(features) : features);
}

void VoskScorer::Weigh(int first, std::span<const float> weights) {
  if (!ivectors_) return;
  const int step = settings_.streaming.frame_subsampling_factor;
  for (; first_weighed_ < first * step && !weights_.empty(); ++first_weighed_) weights_.pop_front();
  ivectors_->DiscardBefore(first_weighed_);
  weights_.resize(ivectors_->frames_ready() - first_weighed_);
  for (int i = 0; i < Size(weights_); ++i) {
    const int frame = first_weighed_ + i;
    const float weight = weights[std::clamp(frame / step - first, 0, Size(weights) - 1)];
    ivectors_->Add(frame, weight - std::exchange(weights_[i], weight));
  }
}

void VoskScorer::ForgetSpeaker(int first) {
  if (!ivectors_) return;
  Weigh(first, std::array{0.0F});
  ivectors_->statistics().Scale(0);
}

std::optional<Matrix> VoskScorer::NextScores() {
  if (!computer_->HasChunk()) return std::nullopt;
  Matrix scores = computer_->ComputeChunk(ivectors_ ? ivectors_->Estimate() : Vector());
  for (int pdf = 0; pdf < Size(model_.priors); ++pdf) {
    const float log_prior = std::log(model_.priors[pdf]);
    for (int t = 0; t < scores.rows(); ++t) scores(t, pdf) -= log_prior;
  }
  for (float& score : scores.values()) score *= settings_.acoustic_scale;
  frames_scored_ += scores.rows();
  return scores;
}

Matrix VoskScorer::Score(const Wave& wave, bool is_last) {
  const int before = frames_scored_;
  Vector values;
  const auto advance = [&] {
    Weigh(frames_scored_, Vector{1});
    while (const auto scores = NextScores())
      values.insert(values.end(), scores->values().begin(), scores->values().end());
  };
  Accept(wave, advance);
  if (is_last) {
    Finish();
    advance();
  }
  if (values.empty()) return {};
  return {frames_scored_ - before, transitions().NumPdfs(), std::move(values)};
}

}  // namespace jebena
