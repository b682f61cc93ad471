#include "decode/tree-stats-accumulator.h"

#include <algorithm>

#include "base/integers.h"
#include "decode/phone-segments.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

void AddUtterance(const TransitionModel& model, const Matrix& features, std::span<const int> ids,
                  int subsampling, TreeStats& stats) {
  const std::vector<PhoneSegment> phones = SplitToPhones(model, ids);
  Vector stacked;
  for (int number = 0; number < Size(phones); ++number) {
    PhoneInContext context;
    for (int place = 0; place < stats.context_width; ++place) {
      const int other = number + place - stats.central_position;
      context.window.push_back(other >= 0 && other < Size(phones) ? phones[other].phone : 0);
    }
    const PhoneSegment& phone = phones[number];
    for (int frame = phone.start; frame < phone.start + phone.frames; ++frame) {
      stacked.clear();
      for (int offset = 0; offset < subsampling; ++offset) {
        const int row = frame * subsampling + offset - subsampling / 2;
        const std::span<const float> values = features.Row(std::clamp(row, 0, features.rows() - 1));
        stacked.insert(stacked.end(), values.begin(), values.end());
      }
      const HmmState& state = model.StateOf(model.TupleOf(ids[frame]));
      context.pdf_class =
          model.TransitionOf(ids[frame]).is_self_loop ? state.self_loop_class : state.forward_class;
      stats.gaussians[context].Add(stacked);
    }
  }
}

}  // namespace

void AccumulateTreeStats(const TransitionModel& model, std::string_view features,
                         std::string_view alignments, int subsampling, TreeStats& stats) {
  constexpr int kMaxContextWidth = 5;
  constexpr int kMaxSubsampling = 100;
  Require(subsampling >= 1 && subsampling <= kMaxSubsampling,
          "--frame-subsampling-factor goes from 1 to {}, found {}", kMaxSubsampling, subsampling);
  Require(stats.context_width >= 1 && stats.context_width <= kMaxContextWidth,
          "--context-width goes from 1 to {}, found {}", kMaxContextWidth, stats.context_width);
  Require(stats.central_position >= 0 && stats.central_position < stats.context_width,
          "--central-position: a window of {} phones has no position {}", stats.context_width,
          stats.central_position);
  TableLookup<Matrix> feature_table(features);
  TableReader<std::vector<int>> alignment_table(alignments);
  int dim = 0;
  ForEachEntry(alignment_table, [&](const std::string& key, const std::vector<int>& ids) {
    const Matrix& frames = feature_table.At(key);
    const int expected = CeilDivide(frames.rows(), subsampling);
    if (ids.empty() || Size(ids) != expected) {
      throw ItemError("the alignment has {} frames, and the features make {}", ids.size(),
                      expected);
    }
    RequireFinite(frames);
    if (dim == 0) dim = frames.cols();
    Require(frames.cols() == dim, "the features have dim {}, and earlier ones {}", frames.cols(),
            dim);
    AddUtterance(model, frames, ids, subsampling, stats);
  });
  feature_table.Close();
}

}  // namespace jebena
