#include "decode/tree-stats-accumulator.h"

#include <algorithm>

#include "base/integers.h"

namespace jebena {

TreeStatsAccumulator::TreeStatsAccumulator(const TransitionModel& model, int subsampling,
                                           TreeStats& stats)
    : model_(model), splitter_(model), subsampling_(subsampling), stats_(stats) {
  constexpr int kMaxContextWidth = 5;
  constexpr int kMaxSubsampling = 100;
  Require(subsampling >= 1 && subsampling <= kMaxSubsampling,
          "--frame-subsampling-factor goes from 1 to {}, found {}", kMaxSubsampling, subsampling);
  Require(stats.context_width >= 1 && stats.context_width <= kMaxContextWidth,
          "--context-width goes from 1 to {}, found {}", kMaxContextWidth, stats.context_width);
  Require(stats.central_position >= 0 && stats.central_position < stats.context_width,
          "--central-position: a window of {} phones has no position {}", stats.context_width,
          stats.central_position);
}

int TreeStatsAccumulator::PdfClassOf(int id) const {
  const TransitionModel::Transition& transition = model_.TransitionOf(id);
  const TransitionModel::Tuple& tuple = model_.tuples()[transition.tuple];
  const HmmState& state = model_.topology().HmmOf(tuple.phone)[tuple.state];
  return transition.destination == tuple.state ? state.self_loop_class : state.forward_class;
}

void TreeStatsAccumulator::Add(std::span<const int> alignment, const Matrix& features) {
  const int expected = (features.rows() + subsampling_ - 1) / subsampling_;
  if (alignment.empty() || Size(alignment) != expected) {
    throw ItemError("the alignment has {} frames, and the features make {}", alignment.size(),
                    expected);
  }
  RequireFinite(features);
  if (dim_ == 0) dim_ = features.cols();
  Require(features.cols() == dim_, "the features have dim {}, and earlier ones {}", features.cols(),
          dim_);

  const std::vector<PhoneSegment> phones = splitter_.Split(alignment);
  Vector stacked;
  for (int number = 0; number < Size(phones); ++number) {
    PhoneInContext context;
    for (int place = 0; place < stats_.context_width; ++place) {
      const int other = number + place - stats_.central_position;
      context.window.push_back(other >= 0 && other < Size(phones) ? phones[other].phone : 0);
    }
    const PhoneSegment& phone = phones[number];
    for (int frame = phone.start; frame < phone.start + phone.frames; ++frame) {
      stacked.clear();
      for (int offset = 0; offset < subsampling_; ++offset) {
        const int row = frame * subsampling_ + offset - subsampling_ / 2;
        const std::span<const float> values = features.Row(std::clamp(row, 0, features.rows() - 1));
        stacked.insert(stacked.end(), values.begin(), values.end());
      }
      context.pdf_class = PdfClassOf(alignment[frame]);
      stats_.gaussians[context].Add(stacked);
    }
  }
}

}  // namespace jebena
