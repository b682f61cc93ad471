// Symmetric and triangular matrices in device memory, packed as in PackedMatrix. No library
// multiplies packed operands fast, so GEMMs go through a square.
#pragma once

#include "cudamatrix/cu-matrix.h"
#include "matrix/packed-matrix.h"

namespace jebena {

class CuPackedMatrix {
 public:
  explicit CuPackedMatrix(Backend& backend) : backend_(backend), packed_(backend) {}

  void Assign(const PackedMatrix& values);
  void SetZero(int rows);

  // Waits for the device.
  [[nodiscard]] PackedMatrix Download() const;

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] const CuSubMatrix& packed() const { return packed_.view(); }

 protected:
  Backend& backend_;
  int rows_ = 0;

 private:
  CuMatrix packed_;
};

// Symmetric.
class CuSpMatrix : public CuPackedMatrix {
 public:
  using CuPackedMatrix::CuPackedMatrix;

  // Adds a GEMM that the caller knows to be symmetric.
  void AddGemm(const CuSubMatrix& left, const CuSubMatrix& right, Transpose transpose);
};

// Lower triangular.
class CuTpMatrix : public CuPackedMatrix {
 public:
  using CuPackedMatrix::CuPackedMatrix;

  // out = this * right.
  void Multiply(const CuSubMatrix& out, const CuSubMatrix& right) const;
};

}  // namespace jebena
