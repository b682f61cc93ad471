// Gives a supervision the costs that the denominator has for its paths, so that the objective
// cannot exceed 0.
#pragma once

#include <optional>
#include <string>

#include "base/options.h"
#include "chain/examples/supervision.h"
#include "chain/prepare/lazy-determinizer.h"
#include "fst/algorithms/algorithms.h"

namespace jebena {

void BindNormalizationScale(Options& options, float& scale);

class SupervisionNormalizer {
 public:
  // Reads a normalization.fst, and multiplies its costs by `scale`.
  SupervisionNormalizer(const std::string& file, float scale);

  // If no path is left, this throws an ItemError and changes nothing.
  void Apply(Supervision& supervision);

 private:
  Wfst NormalizeTimed(const Wfst& graph);
  Wfst NormalizeEndToEnd(const Wfst& graph);

  std::string file_;
  Wfst graph_;
  int largest_label_ = 0;
  // The graph, prepared for either kind of supervision when that first comes.
  std::optional<LazyDeterminizer> deterministic_;
  std::optional<ArcSortedWfst<Side::kInput>> sorted_;
};

}  // namespace jebena
