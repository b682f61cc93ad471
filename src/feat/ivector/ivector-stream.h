// The i-vector of an utterance, as its frames arrive.
#pragma once

#include <deque>
#include <map>

#include "feat/ivector/ivector-extractor.h"

namespace jebena {

// What a speaker's earlier utterances leave.
struct SpeakerState {
  // So that they count as no more than that many frames.
  void Limit(double frames, const IvectorExtractor& extractor);

  IvectorStatistics statistics;
  DoubleMatrix cmvn;
};

class IvectorStream {
 public:
  // The extractor must outlive this.
  explicit IvectorStream(const IvectorExtractor& extractor)
      : IvectorStream(extractor, {extractor.NoStatistics()}) {}
  IvectorStream(const IvectorExtractor& extractor, SpeakerState speaker);

  // Features that are not normalised. They do not count until Add().
  void Append(const Matrix& features);
  void Finish() { is_finished_ = true; }

  // Those whose right context has arrived.
  [[nodiscard]] int frames_ready() const;

  // A frame may be added again, to correct its weight.
  void Add(int frame, double weight);
  // No earlier frame will be added.
  void DiscardBefore(int frame);

  // Of all that has been added.
  IvectorStatistics& statistics();
  // It goes on from the last.
  Vector Estimate();

 private:
  struct Frame {
    Vector raw;
    Vector normalised;
  };

  struct Sums {
    double count = 0;
    DoubleVector frames;
  };

  [[nodiscard]] DoubleVector Projected(int frame, Vector Frame::*kind) const;

  const IvectorExtractor& extractor_;
  OnlineCmvn cmvn_;
  std::deque<Frame> frames_;
  int discarded_ = 0;
  bool is_finished_ = false;
  std::map<int, Sums> pending_;  // By Gaussian. Each takes a whole matrix to enter the statistics.
  IvectorStatistics statistics_;
  DoubleVector estimate_;
};

}  // namespace jebena
