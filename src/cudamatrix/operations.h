// Everything that a device can do, as plain data. Each back end has one kernel per operation.
//
// A vector is a matrix of one row, and a value per row is a matrix of one column. A result may be
// the very same view as an operand of its shape, except in products. An operand marked optional is
// absent when it is empty. Sums are taken in a fixed order, so results repeat.
#pragma once

#include <cstdint>
#include <variant>

#include "cudamatrix/cu-sub-matrix.h"

namespace jebena {

// Compressed rows in device memory, laid out as in SparseMatrix.
struct CuSparseView {
  Buffer* row_starts = nullptr;
  Buffer* elements = nullptr;
  int rows = 0;
  int cols = 0;
};

enum class Transpose { kNeither, kLeft, kRight };
enum class Activation { kRectifier, kSigmoid, kTanh, kSoftmax, kLogSoftmax };

constexpr bool SpansRow(Activation function) {
  return function == Activation::kSoftmax || function == Activation::kLogSoftmax;
}

namespace op {

// Element by element.

struct Fill {
  CuSubMatrix out;
  float value = 0;
  WriteMode mode = WriteMode::kOverwrite;
};

// out = scale * in.
struct Copy {
  CuSubMatrix out, in;
  float scale = 1;
};

// out += scale * in.
struct Add {
  CuSubMatrix out, in;
  float scale = 1;
};

struct Exp {
  CuSubMatrix out, in;
};

// Every row of out becomes `row`.
struct Broadcast {
  CuSubMatrix out, row;
};

// out = in * factors + offsets. `factors` repeats down and across to cover `in`; the optional
// `offsets` has its shape.
struct MultiplyAdd {
  CuSubMatrix out, in, factors, offsets;
};

// Rows whose value in the column `live` is 0 become zeros. Selected, not multiplied: they may hold
// NaN.
struct ZeroRows {
  CuSubMatrix out, live;
};

// With u the uniform value number row * cols + col of the Philox stream `seed`:
// out = u > threshold ? base + slope * u : 0.
struct RandomMask {
  CuSubMatrix out;
  uint64_t seed = 0;
  float threshold = 0;
  float base = 0;
  float slope = 0;
};

// Packed triangles: one row that holds element (i, j), j <= i, at i (i + 1) / 2 + j.

// out += the lower triangle of the square `in`.
struct AddLowerTriangle {
  CuSubMatrix out, in;
};

// The square `out` gets the lower triangle `in`, and zeros above it.
struct Unpack {
  CuSubMatrix out, in;
};

// Products.

// out = scale * left * right.
struct Product {
  CuSubMatrix out, left, right;
  Transpose transpose = Transpose::kNeither;
  float scale = 1;
  WriteMode mode = WriteMode::kOverwrite;
};

// out = left * right. This gathers and scatters rows: those that `left` skips are never read.
struct SparseProduct {
  CuSubMatrix out;
  CuSparseView left;
  CuSubMatrix right;
  WriteMode mode = WriteMode::kOverwrite;
};

struct Densify {
  CuSubMatrix out;
  CuSparseView in;
};

// Reductions.

// One value per row: the dot product of that row of `left` and of `right`.
struct RowDots {
  CuSubMatrix out, left, right;
  WriteMode mode = WriteMode::kOverwrite;
};

struct SparseRowDots {
  CuSubMatrix out;
  CuSparseView left;
  CuSubMatrix right;
};

// One value per row: the column of its first maximum. A float holds every index up to kMaxDim.
struct RowArgmax {
  CuSubMatrix out, in;
};

// out += the sum over rows of `in`, or of its squares.
struct AddColumnSums {
  enum class Of { kValues, kSquares };
  CuSubMatrix out, in;
  Of of = Of::kValues;
};

// Activations, with y the result of the function.

// Softmax and log-softmax span a row; softmax is floored at 1e-20.
struct Activate {
  Activation function;
  CuSubMatrix out, in;
};

// out = the derivative at the function's input. The optional vector `repair`, r, adds r for the
// rectifier, r (1 - 2y) for the sigmoid and -r y for tanh.
struct ActivateBackward {
  Activation function;
  CuSubMatrix out, y, y_deriv, repair;
};

// out += the sum over rows of y, and slopes += that of the function's slope. Rows that the optional
// column `live` marks with 0 are left out. Not for the two softmaxes.
struct AddActivationSums {
  Activation function;
  CuSubMatrix out, slopes, y, live;
};

// The vector for ActivateBackward. With a = slopes / count, averaged over blocks:
// out = scale * ([a <= lower] - [a > upper]), or 0 while count is 0. The scalar `repaired` grows by
// the number of a block's columns that are not 0.
struct SelfRepair {
  CuSubMatrix out, repaired, slopes, count;
  int block_dim = 0;
  float lower = 0;
  float upper = 0;
  float scale = 0;
};

// Normalisation. Each block of `block_dim` columns counts as a row of its own.

// Gives each block the root mean square `target_rms`. If `out` is wider than `in`, each block is
// followed by the log of the root mean square that it had.
struct Normalize {
  CuSubMatrix out, in;
  int block_dim = 0;
  float target_rms = 1;
};

struct NormalizeBackward {
  CuSubMatrix out, x, y_deriv;
  int block_dim = 0;
  float target_rms = 1;
};

struct BatchNormShape {
  static constexpr int kMemoRows = 4;

  int block_dim = 0;
  int live_rows = 0;  // The other rows hold zeros.
  float epsilon = 0;
  float target_rms = 1;
};

// Gives each column mean 0 and root mean square `target_rms`. `memo`, as wide as `in`, is for the
// backward pass. The optional `sums` and `squares`, one block wide, grow by those of `in`.
struct BatchNorm {
  CuSubMatrix out, in, memo, sums, squares;
  BatchNormShape shape;
};

struct BatchNormBackward {
  CuSubMatrix out, x, y_deriv, memo;
  BatchNormShape shape;
};

}  // namespace op

using Operation =
    std::variant<op::Fill, op::Copy, op::Add, op::Exp, op::Broadcast, op::MultiplyAdd, op::ZeroRows,
                 op::RandomMask, op::AddLowerTriangle, op::Unpack, op::Product, op::SparseProduct,
                 op::Densify, op::RowDots, op::SparseRowDots, op::RowArgmax, op::AddColumnSums,
                 op::Activate, op::ActivateBackward, op::AddActivationSums, op::SelfRepair,
                 op::Normalize, op::NormalizeBackward, op::BatchNorm, op::BatchNormBackward>;

}  // namespace jebena
