#include "chain/objective/denominator-posteriors.h"

#include <array>
#include <cmath>
#include <numeric>

namespace jebena {

DenominatorPosteriors::DenominatorPosteriors(Backend& backend, const Wfst& graph, int pdfs,
                                             float leak)
    : backend_(backend),
      denominator_(backend, graph, pdfs),
      leak_(leak),
      rows_(backend, Access::kReadOnly),
      outputs_(backend),
      totals_(backend),
      posteriors_(backend),
      transform_(backend),
      mapped_(backend) {}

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
  denominator_.Run(std::array{0, frames}, rows_.Assign(rows), outputs_.Assign(outputs), leak_,
                   totals_.Resize(1, 2), posteriors_.Resize(frames, outputs.cols()));
  constexpr float kTolerance = 0.1F;
  if (const float sum = Download(backend_, totals_.view())(0, 1);
      std::isnan(sum) || std::abs(sum - 1) > kTolerance) {
    throw ItemError("the denominator ran out of the range of floats");
  }
  if (transform_.view().empty()) return Download(backend_, posteriors_.view());
  backend_.Run(op::Gemm{mapped_.Resize(frames, transform_.view().rows()), posteriors_.view(),
                        transform_.view(), Transpose::kRight});
  return Download(backend_, mapped_.view());
}

}  // namespace jebena
