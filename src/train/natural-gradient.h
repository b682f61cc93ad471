// A gradient in which the linear maps that ask for it are preconditioned on both sides: their
// G = D'[X 1] becomes P_out G P_in, times two scales. The estimates start afresh with each run.
#pragma once

#include <optional>
#include <vector>

#include "nnet/computer/gradient.h"
#include "train/preconditioner.h"

namespace jebena {

class NaturalGradient final : public Gradient {
 public:
  explicit NaturalGradient(const DeviceNetwork& network);

  void set_learning(Learning learning) { learning_ = learning; }

  void AddLinear(int component, std::span<const LinearCall> calls) override;

 private:
  struct Sides {
    Preconditioner in;
    Preconditioner out;
  };

  // Fills `inputs_` with [X 1], or with X if `ones_col` is empty, and `derivs_` with D.
  void ListRows(std::span<const LinearCall> calls, std::optional<int> ones_col);

  Backend& backend_;
  PreconditionerWorkspace workspace_;
  std::vector<std::optional<Sides>> sides_;  // Per component.
  Learning learning_ = Learning::kOn;

  CuMatrix ones_;
  CuMatrix product_;
  std::vector<CuTile> tiles_;
  std::vector<RowBatch> inputs_;
  std::vector<RowBatch> derivs_;
};

}  // namespace jebena
