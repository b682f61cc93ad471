// A trained component adds to the gradient once per minibatch, with the rows of all its nodes and
// all the frames of a loop. It says which pattern its gradient has, and natural gradient, if there
// is any, follows from that.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cudamatrix/strand.h"
#include "nnet/components/pass.h"
#include "nnet/components/preconditioning.h"

namespace jebena {

// Some rows that one node gave the component.
struct GradientCall {
  [[nodiscard]] const CuSubMatrix& in() const { return in_tiles.front().view; }

  int rows = 0;
  ValidRows valid;
  CuTiledMatrix in_tiles;
  CuSubMatrix out;  // Empty unless Traits::gradient_reads_output.
  // Empty for a Tdnn's filler rows: it is zero there, and so is the input where it has no tile.
  CuSubMatrix out_deriv;
};

// Views of the gradient. Together they are one matrix, whose last column is the optional `bias`.
struct GradientTarget {
  [[nodiscard]] int cols() const { return weights.cols() + (bias.empty() ? 0 : 1); }
  void Add(Strand& strand, const CuSubMatrix& sum, const Operand& scale) const;

  CuSubMatrix weights;
  CuSubMatrix bias;
};

// Some rows of a matrix. Where there is no tile they are zero.
struct RowBatch {
  int rows = 0;
  ValidRows valid;
  std::vector<CuTile> tiles;
  bool ends_with_one = false;  // A last column of ones, which is the input of a bias.
};

// Natural gradient, as components see it. Each side of each target has an estimate of its own.
class Preconditioners {
 public:
  struct Side {
    std::optional<Preconditioning> settings;
    // What the estimate learns from. If there is nothing, it learns from the sum itself, as the
    // other side has left it.
    std::span<const RowBatch> rows;
  };

  virtual ~Preconditioners() = default;

  // target += P_out sum P_in, rescaled. Overwrites `sum`.
  virtual void AddPreconditioned(const GradientTarget& target, const CuSubMatrix& sum,
                                 const Side& in, const Side& out) = 0;
  // The same for the sum D'[X 1] of the calls, whose rows the estimates learn from. A Strand
  // finishes it.
  virtual void AddOuterProducts(const GradientTarget& target, std::span<const GradientCall> calls,
                                const TwoSidedPreconditioning& settings, Precision precision) = 0;
};

struct GradientPass {
  using RowsOfCall = std::function<void(const GradientCall&, const CuSubMatrix&)>;

  // The rows of all calls, one below another; `fill(call, part)` writes those of one. Padded rows
  // end up zero.
  CuSubMatrix Stack(Scratch& scratch, int cols, const RowsOfCall& fill) const;
  [[nodiscard]] int ValidCount() const;

  // The three patterns. Without settings, or without natural gradient, each is the plain sum.

  // target += D'[X 1], with X the inputs and D the output derivatives of `operands`.
  void AddOuterProducts(const GradientTarget& target, std::span<const GradientCall> operands,
                        const std::optional<TwoSidedPreconditioning>& settings) const;
  // The vector `target` += the sum of the rows that Stack() gives. They may be several blocks wide,
  // and each block then counts as a row.
  void AddRows(const CuSubMatrix& target, int cols, const RowsOfCall& fill,
               const std::optional<Preconditioning>& settings) const;
  // target += `sum`, preconditioned by its own rows and then by its own columns. Overwrites `sum`.
  void AddSum(const GradientTarget& target, const CuSubMatrix& sum,
              const std::optional<Preconditioning>& by_rows,
              const std::optional<Preconditioning>& by_columns = {}) const;

  Backend& backend;
  const DeviceTensors& model;
  // It has the parameters, and the statistics too: those that are added here reach the model with
  // the update, and are scaled as that is.
  const DeviceTensors& gradient;
  std::span<const GradientCall> calls;
  uint64_t seed;
  Preconditioners* preconditioners;  // Null for the plain gradient.
  Precision precision = Precision::kFloat;
  int sequences = 1;
  // If the backward passes took Traits::gradient_sums. The calls then have no views.
  CuSubMatrix sums;
};

}  // namespace jebena
