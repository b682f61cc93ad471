#include "chain/objective/denominator-posteriors.h"

#include <array>
#include <cmath>
#include <numeric>

namespace jebena {

void DenominatorPosteriors::MapBy(const Matrix& transform) {
  Require(transform.cols() == denominator_.pdfs(), "it has {} columns, but there are {} pdfs",
          transform.cols(), denominator_.pdfs());
  RequireFinite(transform);
  transform_.Assign(transform);
}

Matrix DenominatorPosteriors::Of(const Matrix& outputs) {
  const int frames = outputs.rows();
  std::vector<int> rows(frames);
  std::iota(rows.begin(), rows.end(), 0);
  Scratch scratch(backend_);
  const CuSubMatrix posteriors = scratch.Matrix(frames, outputs.cols());
  const CuSubMatrix y = scratch.Put(outputs);
  denominator_.Run(std::array{0, frames}, scratch.Put(rows), y, leak_, totals_.Resize(1, 2),
                   posteriors);
  constexpr float kTolerance = 0.1F;
  if (const float sum = Download(backend_, totals_.view())(0, 1);
      std::isnan(sum) || std::abs(sum - 1) > kTolerance) {
    throw ItemError("the denominator ran out of the range of floats");
  }
  if (transform_.view().empty()) return Download(backend_, posteriors);
  const CuSubMatrix mapped = scratch.Matrix(frames, transform_.view().rows());
  backend_.Run(op::Gemm{mapped, posteriors, transform_.view(), Transpose::kRight});
  return Download(backend_, mapped);
}

}  // namespace jebena
