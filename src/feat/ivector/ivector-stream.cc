#include "feat/ivector/ivector-stream.h"

#include <algorithm>

#include "base/integers.h"

namespace jebena {

void SpeakerState::Limit(double frames, const IvectorExtractor& extractor) {
  const double most = frames * extractor.options().posterior_scale;
  if (statistics.count > most) statistics.Scale(most / statistics.count);
  if (cmvn.empty() || frames == 0) {
    cmvn = {};
  } else if (const double count = cmvn.Row(0).back(); count > frames) {
    for (double& value : cmvn.values()) value *= frames / count;
  }
}

IvectorStream::IvectorStream(const IvectorExtractor& extractor, SpeakerState speaker)
    : extractor_(extractor),
      cmvn_(extractor.options().cmvn, extractor.global_cmvn(), std::move(speaker.cmvn)),
      statistics_(std::move(speaker.statistics)) {}

void IvectorStream::Append(const Matrix& features) {
  const Matrix normalised = cmvn_.Apply(features);
  for (int t = 0; t < features.rows(); ++t) {
    frames_.push_back({{features.Row(t).begin(), features.Row(t).end()},
                       {normalised.Row(t).begin(), normalised.Row(t).end()}});
  }
}

int IvectorStream::frames_ready() const {
  const int awaited = is_finished_ ? 0 : extractor_.splice().right_context;
  return std::max(discarded_ + Size(frames_) - awaited, 0);
}

DoubleVector IvectorStream::Projected(int frame, Vector Frame::*kind) const {
  const SpliceOptions& splice = extractor_.splice();
  DoubleVector spliced;
  for (int t = frame - splice.left_context; t <= frame + splice.right_context; ++t) {
    const Vector& row = frames_[std::clamp(t - discarded_, 0, Size(frames_) - 1)].*kind;
    spliced.insert(spliced.end(), row.begin(), row.end());
  }
  return extractor_.Project(spliced);
}

void IvectorStream::Add(int frame, double weight) {
  if (weight == 0) return;
  const DoubleVector normalised = Projected(frame, &Frame::normalised);
  const DoubleVector counted =
      extractor_.options().normalizes_statistics ? normalised : Projected(frame, &Frame::raw);
  for (const auto [gaussian, posterior] : extractor_.Posteriors(normalised, weight)) {
    Sums& sums = pending_[gaussian];
    sums.count += posterior;
    sums.frames.resize(counted.size());
    for (size_t d = 0; d < counted.size(); ++d) sums.frames[d] += posterior * counted[d];
  }
}

void IvectorStream::DiscardBefore(int frame) {
  for (; discarded_ < frame - extractor_.splice().left_context && frames_.size() > 1;
       ++discarded_) {
    frames_.pop_front();
  }
}

IvectorStatistics& IvectorStream::statistics() {
  for (const auto& [gaussian, sums] : std::exchange(pending_, {})) {
    extractor_.Accumulate(gaussian, sums.count, sums.frames, statistics_);
  }
  return statistics_;
}

Vector IvectorStream::Estimate() {
  extractor_.UpdateEstimate(statistics(), estimate_);
  Vector ivector(estimate_.begin(), estimate_.end());
  ivector[0] = static_cast<float>(estimate_[0] - extractor_.prior_offset());
  return ivector;
}

}  // namespace jebena
