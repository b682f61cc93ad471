#include "nnet/components/gradient-pass.h"

namespace jebena {

void GradientTarget::Add(Strand& strand, const CuSubMatrix& sum, const Operand& scale) const {
  const auto add = [&](const CuSubMatrix& target, int col) {
    strand.Run(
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
  if (settings && preconditioners != nullptr)
    return preconditioners->AddOuterProducts(target, operands, *settings, precision);
  for (const GradientCall& call : operands) {
    if (call.out_deriv.empty()) continue;
    backend.Run(op::TdnnGemmGradient{target.weights, call.out_deriv, call.in_tiles, precision});
    backend.Run(op::AddColumnSums(target.bias, call.out_deriv));
  }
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
  if (preconditioners != nullptr)
    return preconditioners->AddPreconditioned(target, sum, {by_rows}, {by_columns});
  Strand strand(backend);
  target.Add(strand, sum, 1);
  backend.JoinStrands();
}

}  // namespace jebena
