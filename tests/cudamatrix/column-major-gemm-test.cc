// The mapping onto cuBLAS needs no GPU: column-major CBLAS takes the same arguments.
#include "cudamatrix/cuda/column-major-gemm.h"

#include <cblas.h>
#include <gtest/gtest.h>

#include "cudamatrix/cpu/host-buffer.h"
#include "cudamatrix/cu-matrix.h"
#include "support/devices.h"
#include "support/matrices.h"

namespace jebena {
namespace {

TEST(ColumnMajorGemm, GivesTheRowMajorProduct) {
  Backend& backend = *SharedBackend("cpu");
  Random random(1);
  CuMatrix left(backend);
  CuMatrix right(backend);
  CuMatrix out(backend);
  // Part of a larger matrix, so that no two strides are equal.
  const auto part = [&](CuMatrix& memory, int rows, int cols, int padding) {
    return memory.Assign(RandomMatrix(random, rows + 1, cols + padding))
        .Rows(1, rows)
        .Cols(1, cols);
  };
  for (const Transpose transpose : {Transpose::kNeither, Transpose::kLeft, Transpose::kRight}) {
    for (const WriteMode mode : {WriteMode::kOverwrite, WriteMode::kAccumulate}) {
      const op::Gemm product{
          part(out, 3, 5, 1),
          transpose == Transpose::kLeft ? part(left, 7, 3, 5) : part(left, 3, 7, 2),
          transpose == Transpose::kRight ? part(right, 5, 7, 4) : part(right, 7, 5, 7),
          transpose,
          0.5,
          mode};
      const Matrix before = Download(backend, product.out);
      backend.Run(product);
      const Matrix expected = Download(backend, product.out);
      backend.Upload(product.out, before.values());

      const cuda::ColumnMajorGemm p(product,
                                    [](const CuSubMatrix& view) { return cpu::RowData(view); });
      cblas_sgemm(CblasColMajor, p.transpose_a ? CblasTrans : CblasNoTrans,
                  p.transpose_b ? CblasTrans : CblasNoTrans, p.m, p.n, p.k, p.alpha,
                  static_cast<float*>(p.a.data), p.a.leading_dim, static_cast<float*>(p.b.data),
                  p.b.leading_dim, p.beta, static_cast<float*>(p.c.data), p.c.leading_dim);
      EXPECT_TRUE(IsNear(Download(backend, product.out), expected, 1e-6));
    }
  }
}

}  // namespace
}  // namespace jebena
