#include "cudamatrix/ops/recurrent.h"

#include <functional>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/eager.h"

namespace jebena::op {
namespace {

using enum Functor;

// A column with 1 in the rows for which `holds`.
Eager Flags(Scratch& scratch, int rows, const std::function<bool(int)>& holds) {
  std::vector<float> flags(rows);
  for (int row = 0; row < rows; ++row) flags[row] = holds(row) ? 1 : 0;
  return {scratch, scratch.Put(Matrix(rows, 1, std::move(flags)))};
}

// The formulas of LstmInput.
struct LstmValues {
  [[nodiscard]] Eager Block(int block) const {
    return {scratch, in.x.Cols(block * in.cells(), in.cells())};
  }
  [[nodiscard]] Operand Dropout(int gate) const {
    return in.has_dropout() ? in.x.Cols(LstmInput::kBlocks * in.cells() + gate, 1) : Operand(1);
  }

  Scratch& scratch;
  const LstmInput& in;
  Eager c_prev = Block(4);
  Eager i = (Block(0) + c_prev * in.peepholes.Row(0)).Map(kSigmoid);
  Eager f = (Block(1) + c_prev * in.peepholes.Row(1)).Map(kSigmoid);
  Eager g = Block(2).Map(kTanh);
  Eager c = f * Dropout(1) * c_prev + i * Dropout(0) * g;
  Eager o = (Block(3) + c * in.peepholes.Row(2)).Map(kSigmoid);
  Eager h = c.Map(kTanh);
};

struct LstmDerivatives {
  // 1 for the cells whose function `k` is repaired.
  [[nodiscard]] Eager IsRepaired(int k) const {
    return ((Eager(y.scratch, repair.count) + 1) * repair.settings.Cols(k, 1))
        .Map(kGreater, {repair.slopes.ColumnBlocks(LstmInput::kFunctions).Item(k)});
  }
  [[nodiscard]] Eager Push(int k) const {
    return IsRepaired(k) * repair.settings.Cols(LstmInput::kFunctions + k, 1);
  }

  const LstmValues& y;
  const LstmRepair& repair;
  CuSubMatrix y_derivs;  // A batch of two.
  Eager dm = Eager(y.scratch, y_derivs.Item(1)) * y.Dropout(2);
  Eager da_o = y.o.Map(kSigmoidBackward, {dm * y.h, Push(3)});
  Eager dc =
      y.h.Map(kTanhBackward, {dm * y.o, Push(4)}) + da_o * y.in.peepholes.Row(2) + y_derivs.Item(0);
  Eager da_i = y.i.Map(kSigmoidBackward, {dc * y.Dropout(0) * y.g, Push(0)});
  Eager da_f = y.f.Map(kSigmoidBackward, {dc * y.Dropout(1) * y.c_prev, Push(1)});
  Eager da_c = y.g.Map(kTanhBackward, {dc * y.Dropout(0) * y.i, Push(2)});
  Eager dc_prev =
      dc * y.Dropout(1) * y.f + da_i * y.in.peepholes.Row(0) + da_f * y.in.peepholes.Row(1);
};

}  // namespace

void Lstm::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const LstmValues y{scratch, in};
  y.c.CopyTo(out.Cols(0, in.cells()));
  (y.o * y.Dropout(2) * y.h).CopyTo(out.Cols(in.cells(), in.cells()));
}

void LstmBackward::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const LstmValues y{scratch, in};
  const LstmDerivatives d{y, repair, y_deriv.ColumnBlocks(2)};
  int col = 0;
  for (const Eager& block : {d.da_i, d.da_f, d.da_c, d.da_o, d.dc_prev}) {
    block.CopyTo(out.Cols(std::exchange(col, col + in.cells()), in.cells()));
  }
  backend.Run(Fill(out.Cols(col, out.cols() - col)));
}

void LstmSums::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const LstmValues y{scratch, in};
  const LstmDerivatives d{y, repair, y_deriv.ColumnBlocks(2)};
  std::vector terms = {d.da_i * y.c_prev, d.da_f * y.c_prev, d.da_o * y.c};
  terms.insert(terms.end(), {y.i, y.f, y.g, y.o, y.h});
  terms.insert(terms.end(), {y.i.Map(kSigmoidSlope), y.f.Map(kSigmoidSlope), y.g.Map(kTanhSlope),
                             y.o.Map(kSigmoidSlope), y.h.Map(kTanhSlope)});
  const Eager ones = Eager::Filled(scratch, y_deriv.rows(), 1, 1);
  for (int k = 0; k < LstmInput::kFunctions; ++k) terms.push_back(ones * d.IsRepaired(k));

  for (int part = 0; part < out.rows(); ++part) {
    const Eager counted =
        Flags(scratch, y_deriv.rows(), [&](int row) { return row % out.rows() == part; }) *
        OrConstant(valid, 1);
    for (int block = 0; block < kBlocks; ++block) {
      backend.Run(ColumnSums{kIdentity,
                             out.Row(part).ColumnBlocks(kBlocks).Item(block),
                             {terms[block]},
                             WriteMode::kOverwrite,
                             counted.view()});
    }
  }
}

void LstmBackwardAndSums::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const CuSubMatrix parts = scratch.Matrix(LstmSums::RowsFor(out.rows()), sums.cols());
  const CuSubMatrix x_deriv = scratch.Matrix(out.rows(), out.cols());  // `out` may lie on x.
  backend.Run(LstmSums{parts, in, y_deriv, repair, valid});
  backend.Run(AddColumnSums(sums, parts));
  backend.Run(LstmBackward{x_deriv, in, y_deriv, repair});
  backend.Run(Copy(out, x_deriv));
}

bool Boundaries::Contains(int row) const {
  return FloorModulo(first_t + row / sequences * t_step - row % sequences, interval) < width;
}

void ClipRows::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const Eager on_boundary =
      Flags(scratch, in.rows(), [&](int row) { return boundaries.Contains(row); });

  const Eager d = Eager(scratch, in) * scale;
  const Eager length = d.RowSums(kSquare).Map(kSquareRoot);
  const Eager all = Eager::Filled(scratch, in.rows(), 1, 1);
  const Eager clipped = all - (all * clip_above).Map(kGreater, {length});
  const Eager zeroed = length.Map(kGreater, {zero_above}) * on_boundary;
  (d * ((all - zeroed) * clip_above / length.Map(kAtLeast, {clip_above}))).CopyTo(out);
  for (int kind = 0; const Eager& rows : {clipped, zeroed, all, on_boundary}) {
    backend.Run(ColumnSums{kIdentity, counts[kind++], {rows}, WriteMode::kAccumulate, valid});
  }
}

}  // namespace jebena::op
