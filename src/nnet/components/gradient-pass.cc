#include "nnet/components/gradient-pass.h"

#include <algorithm>

namespace jebena {

void GradientTarget::Add(Backend& backend, const CuSubMatrix& sum, const Operand& scale) const {
  const auto add = [&](const CuSubMatrix& target, int col) {
    backend.Run(
        op::Map{Functor::kAddScaled, target, {sum.Cols(col, target.cols()), scale, 1, target}});
  };
  add(weights, 0);
  if (!bias.empty()) add(bias.AsColumn(), weights.cols());
}

CuSubMatrix GradientPass::Stack(Scratch& scratch, int cols, const RowsOfCall& fill) const {
  int rows = 0;
  for (const GradientCall& call : calls) rows += call.rows;
  const CuSubMatrix stacked = scratch.Matrix(rows, cols);
  int first = 0;
  for (const GradientCall& call : calls) {
    const CuSubMatrix part = stacked.Rows(first, call.rows);
    fill(call, part);
    if (!call.valid.flags.empty()) backend.Run(op::ZeroRows{part, call.valid.flags});
    first += call.rows;
  }
  return stacked;
}

int GradientPass::ValidCount() const {
  int count = 0;
  for (const GradientCall& call : calls) count += call.valid.count;
  return count;
}

void GradientPass::AddOuterProducts(const GradientTarget& target,
                                    std::span<const GradientCall> operands,
                                    const std::optional<TwoSidedPreconditioning>& settings) const {
  const auto add_sums = [&](const CuSubMatrix& weights, const CuSubMatrix& bias) {
    for (const GradientCall& call : operands) {
      if (call.out_deriv.empty()) continue;
      backend.Run(op::TdnnGemmGradient{weights, call.out_deriv, call.in_tiles, precision});
      backend.Run(op::AddColumnSums(bias, call.out_deriv));
    }
  };
  if (!settings || preconditioners == nullptr) return add_sums(target.weights, target.bias);

  Scratch scratch(backend);
  const CuSubMatrix sum = scratch.Matrix(target.weights.rows(), target.cols());
  const CuSubMatrix bias = scratch.Matrix(target.bias.rows(), target.bias.cols());
  backend.Run(op::Fill(sum));
  backend.Run(op::Fill(bias));
  add_sums(sum.Cols(0, target.weights.cols()), bias);
  if (!bias.empty()) backend.Run(op::Copy(sum.Cols(target.weights.cols(), 1), bias.AsColumn()));
  const CuSubMatrix ones =
      preconditioners->Ones(std::ranges::max(operands, {}, &GradientCall::rows).rows);
  std::vector<RowBatch> x;
  std::vector<RowBatch> d;
  for (const GradientCall& call : operands) {
    x.push_back({call.rows, call.valid, {call.in_tiles.begin(), call.in_tiles.end()}});
    if (!bias.empty())
      x.back().tiles.push_back({ones.Rows(0, call.rows), 0, target.weights.cols()});
    d.push_back({call.rows, call.valid});
    if (!call.out_deriv.empty()) d.back().tiles.push_back({call.out_deriv});
  }
  preconditioners->AddPreconditioned(target, sum, {settings->in, x}, {settings->out, d});
}

void GradientPass::AddRows(const CuSubMatrix& target, int cols, const RowsOfCall& fill,
                           const std::optional<Preconditioning>& settings) const {
  Scratch scratch(backend);
  const CuSubMatrix rows = Stack(scratch, cols, fill);
  const CuSubMatrix sum = scratch.Matrix(1, target.cols());
  backend.Run(op::Fill(sum));
  std::vector<RowBatch> blocks;
  for (int col = 0; col < cols; col += target.cols()) {
    const CuTile block{rows.Cols(col, target.cols())};
    backend.Run(op::AddColumnSums(sum, block.view));
    blocks.push_back({rows.rows(), {ValidCount()}, {block}});
  }
  if (!settings || preconditioners == nullptr) return backend.Run(op::Add(target, sum));
  preconditioners->AddPreconditioned({target}, sum, {settings, blocks}, {});
}

void GradientPass::AddSum(const GradientTarget& target, const CuSubMatrix& sum,
                          const std::optional<Preconditioning>& by_rows,
                          const std::optional<Preconditioning>& by_columns) const {
  preconditioners == nullptr
      ? target.Add(backend, sum, 1)
      : preconditioners->AddPreconditioned(target, sum, {by_rows}, {by_columns});
}

}  // namespace jebena
