// An input transform in the manner of LDA that keeps every direction, but shrinks those in which
// the classes hardly differ. With W = L L' and B the covariances within and between classes,
// inv(L) B inv(L)' = U diag(s) U', and f the within-class factor:
//
//   A = diag(sqrt((f + s) / (1 + s))) U' inv(L)
#pragma once

#include "base/options.h"
#include "cudamatrix/backend.h"
#include "train/lda/lda-stats.h"

namespace jebena {

struct FeatureTransformOptions {
  void Bind(Options& options);

  int dim = -1;
  float within_class_factor = 0.001F;
  float max_singular_value = 5;
  bool remove_offset = true;
};

struct FeatureTransform {
  Matrix matrix;  // A, or [A, -A mean] to remove the offset. The sign of a row is arbitrary.
  PackedMatrix within_covariance;  // W.
  PackedMatrix cholesky_factor;    // L.
};

FeatureTransform EstimateFeatureTransform(Backend& backend, const LdaStats& stats,
                                          const FeatureTransformOptions& options);

}  // namespace jebena
