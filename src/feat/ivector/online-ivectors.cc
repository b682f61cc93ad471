#include "feat/ivector/online-ivectors.h"

#include <algorithm>

#include "base/integers.h"

namespace jebena {

void OnlineIvectorOptions::Bind(Options& options) {
  options.Bind("ivector-period", period, "Frames from one i-vector to the next");
  options.Bind("max-remembered-frames", max_remembered_frames,
               "The most that a speaker's earlier utterances count");
  options.Bind("repeat", repeats, "Write a row for every frame");
  options.Bind("greedy-ivector-extractor", is_greedy, "Every row has seen the whole utterance");
  options.Ignore("use-most-recent-ivector");
  options.Ignore("num-threads");
}

void OnlineIvectorOptions::Validate() const {
  Require(period > 0, "--ivector-period must be positive, found {}", period);
  Require(max_remembered_frames >= 0, "--max-remembered-frames cannot be negative");
}

Matrix ExtractOnlineIvectors(const IvectorExtractor& extractor, const Matrix& features,
                             const Vector& weights, const OnlineIvectorOptions& options,
                             SpeakerState& speaker) {
  IvectorStream stream(extractor, speaker);
  stream.Append(features);
  stream.Finish();
  const int step = options.repeats ? 1 : options.period;
  Matrix ivectors(CeilDivide(features.rows(), step), extractor.dim());
  Vector ivector;
  for (int row = 0, added = 0; row < ivectors.rows(); ++row) {
    const int frame = row * step;
    for (; added <= (options.is_greedy ? features.rows() - 1 : frame); ++added) {
      stream.Add(added, weights[added]);
    }
    if (options.is_greedy ? row == 0 : frame % options.period == 0) ivector = stream.Estimate();
    std::ranges::copy(ivector, ivectors.Row(row).begin());
  }
  speaker.statistics = std::move(stream.statistics());
  AccumulateCmvn(features, speaker.cmvn);
  speaker.Limit(options.max_remembered_frames, extractor);
  return ivectors;
}

}  // namespace jebena
