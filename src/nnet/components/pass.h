// What belongs to one call of a component: its rows, its random stream and its memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-tiled-matrix.h"
#include "nnet/components/device-tensors.h"
#include "nnet/index.h"

namespace jebena {

// Where sequences differ in length, some rows are padded. The computer zeroes them in every output
// and derivative, and in every input that is not tiles or a window's.
struct ValidRows {
  int count = 0;
  CuSubMatrix flags;  // A column of 1 (valid) and 0. Empty if all rows are valid.
};

// The work of its neighbours that a pass does too. Only those of a FusionRole get any.
struct Fusion {
  // A GEMM applies the ReLU after it, which then finds that done.
  bool applies_relu = false;
  // Or batch-norm applies the ReLU before it, each time that it reads its input.
  bool input_needs_relu = false;
  op::ReluStatistics relu_statistics;
  // Batch-norm multiplies its output by this, and adds the bypass.
  CuSubMatrix dropout_mask;
  CuTiledMatrix bypass;
  float bypass_scale = 1;
  // The output is computed a second time. Batch-norm takes its moments from its memo.
  bool rematerializes = false;
  std::optional<op::FusedRelu> relu;
  // Backward, a GEMM does the copies that the plan has just before it.
  op::Copies start;
  // A log-softmax has this in place of `out_deriv`.
  std::optional<CuSparseView> sparse_deriv;
  // The backward pass adds Traits::gradient_sums to this vector.
  CuSubMatrix gradient_sums;
};

struct Pass {
  Backend& backend;
  const DeviceTensors& model;
  // Row slot * sequences + n belongs to sequence n at slots[slot].
  std::span<const Slot> slots;
  int sequences;
  ValidRows valid;
  // Of this node in this minibatch; the same forward and backward.
  uint64_t seed;
  bool is_first_minibatch;
  // Lasts from the forward pass to the backward one.
  CuMatrix& memo;
  Precision precision = Precision::kFloat;  // For its GEMMs.

  // The input of a component that does not take tiles.
  [[nodiscard]] const CuSubMatrix& in() const { return in_tiles.front().view; }
  CuTiledMatrix in_tiles;
  CuSubMatrix out;
  // With an InputWindow(), row r of this lists the rows of in() that row r of `out` reads, each
  // with the number of its place in the window. Other rows of in() may hold anything.
  CuSparseView window;
  Fusion fusion;
};

// Overwrites `out`. In a loop a pass has one step's frames, with a seed and a memo of its own.
struct ForwardPass : Pass {
  bool store_statistics;  // Into `model`.
  // A component that takes tiles may get them in two passes: those that a loop does not touch, and
  // later the others, which it adds.
  WriteMode mode = WriteMode::kOverwrite;
};

// Overwrites the input's derivative. It has the input and the output only if its Traits ask.
// Statistics go straight into `model`, as in the forward pass.
struct BackwardPass : Pass {
  [[nodiscard]] const CuSubMatrix& in_deriv() const { return in_deriv_tiles.front().view; }
  CuTiledMatrix in_deriv_tiles;
  CuSubMatrix out_deriv;
  CuSparseView readers;  // `window`, transposed.
};

}  // namespace jebena
