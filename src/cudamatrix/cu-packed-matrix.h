// Symmetric and triangular matrices in device memory, packed as in PackedMatrix. No library
// multiplies packed operands fast, so products go through a square.
#pragma once

#include "cudamatrix/cu-matrix.h"
#include "matrix/packed-matrix.h"

namespace jebena {

class CuPackedMatrix {
 public:
  CuPackedMatrix(Backend& backend, const PackedMatrix& values);

  void SetZero();

  // Waits for the device.
  [[nodiscard]] PackedMatrix Download() const;

 protected:
  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] const CuSubMatrix& packed() const { return packed_.view(); }
  // Room for the unpacked matrix.
  CuSubMatrix Square() { return square_.Resize(rows_, rows_); }

 private:
  Backend& backend_;
  int rows_;
  CuMatrix packed_;
  CuMatrix square_;
};

// Symmetric.
class CuSpMatrix : public CuPackedMatrix {
 public:
  using CuPackedMatrix::CuPackedMatrix;

  // Adds left' * right, which the caller knows to be symmetric.
  void AddTransposedProduct(const CuSubMatrix& left, const CuSubMatrix& right);
};

// Lower triangular.
class CuTpMatrix : public CuPackedMatrix {
 public:
  using CuPackedMatrix::CuPackedMatrix;

  // out = this * right.
  void Multiply(const CuSubMatrix& out, const CuSubMatrix& right);
};

}  // namespace jebena
