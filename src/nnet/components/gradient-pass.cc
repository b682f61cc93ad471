#include "nnet/components/gradient-pass.h"

namespace jebena {
namespace {

// Fills the workspace's `inputs` with [X 1], or with X if there is no bias, and `derivs` with D.
void ListOperands(Backend& backend, const GradientTarget& target,
                  std::span<const GradientCall> operands, GradientWorkspace& work) {
  size_t most_tiles = 0;
  for (const GradientCall& call : operands) {
    most_tiles += call.in_tiles.size() + 2;
    if (call.rows > work.ones.view().rows())
      backend.Run(op::Fill(work.ones.Resize(call.rows, 1), 1));
  }
  work.tiles.clear();
  work.tiles.reserve(most_tiles);  // The batches point into it.
  work.inputs.clear();
  work.derivs.clear();
  for (const GradientCall& call : operands) {
    const size_t in_start = work.tiles.size();
    work.tiles.insert(work.tiles.end(), call.in_tiles.begin(), call.in_tiles.end());
    if (!target.bias.empty()) {
      work.tiles.push_back({work.ones.view().Rows(0, call.rows), 0, target.weights.cols()});
    }
    work.inputs.push_back({call.rows, call.valid, CuTiledMatrix(work.tiles).subspan(in_start)});
    const size_t deriv_start = work.tiles.size();
    if (!call.out_deriv.empty()) work.tiles.push_back({call.out_deriv});
    work.derivs.push_back({call.rows, call.valid, CuTiledMatrix(work.tiles).subspan(deriv_start)});
  }
}

}  // namespace

void GradientTarget::Add(Backend& backend, const CuSubMatrix& sum, const Operand& scale) const {
  const auto add = [&](const CuSubMatrix& target, int col) {
    backend.Run(
        op::Map{Functor::kAddScaled, target, {sum.Cols(col, target.cols()), scale, 1, target}});
  };
  add(weights, 0);
  if (!bias.empty()) add(bias.AsColumn(), weights.cols());
}

CuSubMatrix GradientPass::Stack(
    int cols, const std::function<void(const GradientCall&, const CuSubMatrix&)>& fill) const {
  int rows = 0;
  for (const GradientCall& call : calls) rows += call.rows;
  const CuSubMatrix stacked = workspace.stacked.Resize(rows, cols);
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

  const CuSubMatrix sum = workspace.sum.Resize(target.weights.rows(), target.cols());
  const CuSubMatrix bias = workspace.bias.Resize(target.bias.rows(), target.bias.cols());
  backend.Run(op::Fill(sum));
  backend.Run(op::Fill(bias));
  add_sums(sum.Cols(0, target.weights.cols()), bias);
  if (!bias.empty()) backend.Run(op::Copy(sum.Cols(target.weights.cols(), 1), bias.AsColumn()));
  ListOperands(backend, target, operands, workspace);
  preconditioners->AddPreconditioned(target, sum, {settings->in, workspace.inputs},
                                     {settings->out, workspace.derivs});
}

void GradientPass::AddRows(const CuSubMatrix& target, const CuSubMatrix& rows,
                           const std::optional<Preconditioning>& settings) const {
  const CuSubMatrix sum = workspace.sum.Resize(1, target.cols());
  backend.Run(op::Fill(sum));
  workspace.tiles.clear();
  for (int col = 0; col < rows.cols(); col += target.cols()) {
    workspace.tiles.push_back({rows.Cols(col, target.cols())});
    backend.Run(op::AddColumnSums(sum, workspace.tiles.back().view));
  }
  if (!settings || preconditioners == nullptr) return backend.Run(op::Add(target, sum));
  workspace.inputs.clear();
  for (const CuTile& block : workspace.tiles) {
    workspace.inputs.push_back({rows.rows(), {ValidCount()}, {&block, 1}});
  }
  preconditioners->AddPreconditioned({target}, sum, {settings, workspace.inputs}, {});
}

void GradientPass::AddSum(const GradientTarget& target, const CuSubMatrix& sum,
                          const std::optional<Preconditioning>& by_rows,
                          const std::optional<Preconditioning>& by_columns) const {
  preconditioners == nullptr
      ? target.Add(backend, sum, 1)
      : preconditioners->AddPreconditioned(target, sum, {by_rows}, {by_columns});
}

}  // namespace jebena
