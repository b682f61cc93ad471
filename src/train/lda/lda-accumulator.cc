#include "train/lda/lda-accumulator.h"

#include <array>
#include <cmath>
#include <utility>

#include "cudamatrix/profile-range.h"

namespace jebena {
namespace {

constexpr int kRowsPerFloatSum = 4096;

}  // namespace

LdaAccumulator::LdaAccumulator(Backend& backend, int classes, int dim)
    : backend_(backend),
      stats_(LdaStats::Zero(classes, dim)),
      minus_origin_(backend),
      scatter_(backend) {
  scatter_.SetZero(dim);
}

void LdaAccumulator::Add(const SparseMatrix& labels, const CuSubMatrix& values,
                         std::span<const int> rows) {
  Require(labels.cols() == stats_.classes(), "the labels have {} classes, but earlier ones had {}",
          labels.cols(), stats_.classes());
  if (rows.empty()) return;
  const ProfileRange range(backend_, "statistics");
  Scratch scratch(backend_);
  const CuSubMatrix x = Gather(scratch, values, rows);
  AddToClasses(labels, Download(backend_, x));
  AddToScatter(labels, x);
}

CuSubMatrix LdaAccumulator::Gather(Scratch& scratch, const CuSubMatrix& values,
                                   std::span<const int> rows) {
  if (minus_origin_.view().empty()) {
    backend_.Run(op::Copy(minus_origin_.Resize(1, values.cols()), values.Row(rows.front()), -1));
  }
  SparseMatrix selection(values.rows());
  for (const int row : rows) selection.AppendRow(std::array{SparseElement{row, 1}});
  const CuSubMatrix x = scratch.Matrix(Size(rows), values.cols());
  backend_.Run(op::Fill(x, minus_origin_.view()));
  backend_.Run(op::SparseGemm{x, scratch.Put(selection), values, WriteMode::kAccumulate});
  return x;
}

void LdaAccumulator::AddToClasses(const SparseMatrix& labels, const Matrix& x) {
  for (int row = 0; row < x.rows(); ++row) {
    for (const SparseElement& label : labels.Row(row)) {
      const double weight = label.value;
      stats_.counts[label.index] += weight;
      for (int d = 0; d < x.cols(); ++d) stats_.sums(label.index, d) += weight * x(row, d);
    }
  }
}

void LdaAccumulator::AddToScatter(const SparseMatrix& labels, const CuSubMatrix& x) {
  Matrix weights(x.rows(), 1);
  for (int row = 0; row < x.rows(); ++row) {
    for (const SparseElement& label : labels.Row(row)) weights(row, 0) += label.value;
  }
  Scratch scratch(backend_);
  const CuSubMatrix weighted = scratch.Matrix(x.rows(), x.cols());
  backend_.Run(op::MultiplyAdd(weighted, x, scratch.Put(weights)));
  scatter_.AddGemm(weighted, x, Transpose::kLeft);
  rows_on_device_ += x.rows();
  if (rows_on_device_ >= kRowsPerFloatSum) MoveScatterToHost();
}

void LdaAccumulator::MoveScatterToHost() {
  const PackedMatrix scatter = scatter_.Download();
  for (int i = 0; i < Size(scatter.values()); ++i) {
    const float value = scatter.values()[i];
    Require(std::isfinite(value), "the statistics are not finite; are the outputs too large?");
    stats_.within.values()[i] += value;
  }
  scatter_.SetZero(scatter.rows());
  rows_on_device_ = 0;
}

LdaStats LdaAccumulator::Finish() && {
  MoveScatterToHost();
  // The scatter within classes is the same from any origin; the sums are not.
  stats_.AddScatterOfMeans(-1, stats_.within);
  const Matrix minus_origin = Download(backend_, minus_origin_.view());
  for (int c = 0; c < stats_.classes(); ++c) {
    for (int d = 0; d < minus_origin.cols(); ++d) {
      stats_.sums(c, d) -= stats_.counts[c] * minus_origin(0, d);
    }
  }
  return std::move(stats_);
}

}  // namespace jebena
