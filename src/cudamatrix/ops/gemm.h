// Dense matrix multiplication.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena {

enum class Transpose { kNeither, kLeft, kRight };

// How far a GEMM may round its operands. Sums are always f32.
enum class Precision { kFloat, kTf32, kHalf, kBfloat16, kInt8 };

}  // namespace jebena

namespace jebena::op {

// out = scale * left * right. If any of the three is bf16, both operands may be rounded to that.
struct Gemm {
  CuSubMatrix out, left, right;
  Transpose transpose = Transpose::kNeither;
  float scale = 1;
  WriteMode mode = WriteMode::kOverwrite;
  Precision precision = Precision::kFloat;

  // The length of each sum.
  [[nodiscard]] int depth() const {
    return transpose == Transpose::kLeft ? left.rows() : left.cols();
  }
  [[nodiscard]] bool Fits() const {
    const int rows = transpose == Transpose::kLeft ? left.cols() : left.rows();
    const bool transposes_right = transpose == Transpose::kRight;
    const int cols = transposes_right ? right.rows() : right.cols();
    return depth() > 0 && depth() == (transposes_right ? right.cols() : right.rows()) &&
           HasSize(out, rows, cols) && left.batch() == 1 && right.batch() == 1;
  }
  [[nodiscard]] bool HasBfloat16() const {
    return out.IsBfloat16() || left.IsBfloat16() || right.IsBfloat16();
  }
};

// Fused. A GEMM for each matrix of three batches, in order. A batch stride of 0 repeats an operand,
// or accumulates into one result.
struct BatchedGemm {
  Gemm batch;

  [[nodiscard]] Gemm Item(int i) const;
  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

// Fused. out = left * right' + bias, in every row.
struct Affine {
  CuSubMatrix out, left, right, bias;
  Precision precision = Precision::kFloat;

  [[nodiscard]] Gemm AsGemm(WriteMode mode) const {
    return {out, left, right, Transpose::kRight, 1, mode, precision};
  }
  [[nodiscard]] bool Fits() const {
    return AsGemm(WriteMode::kOverwrite).Fits() && HasSize(bias, 1, out.cols());
  }
  void Decompose(Backend& backend) const;
};

// Fused. out = the GEMM's result + scale * addend, which lies elsewhere.
struct GemmWithAddend {
  Gemm gemm;  // It overwrites.
  CuSubMatrix addend;
  float scale = 1;

  [[nodiscard]] bool Fits() const {
    return gemm.Fits() && gemm.mode == WriteMode::kOverwrite && SameSize(addend, gemm.out);
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
