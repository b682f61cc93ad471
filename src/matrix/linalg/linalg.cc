// LAPACK is column-major, so it sees each matrix transposed. Using that avoids LAPACKE's copies.
#include "matrix/linalg/linalg.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>

// What OpenBLAS calls before a fork. Only its builds with threads have it.
extern "C" [[gnu::weak]] int blas_thread_shutdown_();  // NOLINT(readability-identifier-naming)

namespace jebena {
namespace {

// OpenBLAS's own threads would compete with ours, and make results depend on the number of cores.
// Even unused, they would keep every core busy for the first tenth of a second.
[[gnu::constructor]] void UseOneThread() {
  openblas_set_num_threads(1);
  if (blas_thread_shutdown_ != nullptr) blas_thread_shutdown_();
}

void RequireSuccess(int status, std::string_view what) {
  Require(status == 0, "the {} failed (LAPACK status {}); are all values finite?", what, status);
}

}  // namespace

DoubleMatrix Transposed(const DoubleMatrix& matrix) {
  DoubleMatrix result(matrix.cols(), matrix.rows());
  for (int i = 0; i < matrix.rows(); ++i) {
    for (int j = 0; j < matrix.cols(); ++j) result(j, i) = matrix(i, j);
  }
  return result;
}

DoubleMatrix Multiply(const DoubleMatrix& a, const DoubleMatrix& b) {
  JEBENA_CHECK(a.cols() == b.rows());
  DoubleMatrix product(a.rows(), b.cols());
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, a.rows(), b.cols(), a.cols(), 1,
              a.values().data(), a.cols(), b.values().data(), b.cols(), 0, product.values().data(),
              product.cols());
  return product;
}

DoubleMatrix MultiplyByTriangular(DoubleMatrix a, const DoublePackedMatrix& lower) {
  JEBENA_CHECK(a.cols() == lower.rows());
  for (int row = 0; row < a.rows(); ++row) {
    cblas_dtpmv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, lower.rows(),
                lower.values().data(), a.Row(row).data(), 1);
  }
  return a;
}

DoubleMatrix Gram(const DoubleMatrix& a) {
  DoubleMatrix gram(a.rows(), a.rows());
  cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, a.rows(), a.cols(), 1, a.values().data(),
              a.cols(), 0, gram.values().data(), gram.cols());
  for (int row = 0; row < gram.rows(); ++row) {
    for (int col = 0; col < row; ++col) gram(col, row) = gram(row, col);
  }
  return gram;
}

std::optional<DoublePackedMatrix> CholeskyFactor(DoublePackedMatrix symmetric) {
  const int status =
      LAPACKE_dpptrf(LAPACK_COL_MAJOR, 'U', symmetric.rows(), symmetric.values().data());
  if (status > 0) return std::nullopt;
  RequireSuccess(status, "Cholesky factorisation");
  return symmetric;
}

DoublePackedMatrix InvertTriangular(DoublePackedMatrix lower) {
  RequireSuccess(LAPACKE_dtptri(LAPACK_COL_MAJOR, 'U', 'N', lower.rows(), lower.values().data()),
                 "inversion");
  return lower;
}

Eigensystem SymmetricEigensystem(DoubleMatrix symmetric) {
  JEBENA_CHECK(symmetric.rows() == symmetric.cols());
  const int size = symmetric.rows();
  // LAPACK sorts upward, so it is given the negative.
  for (double& value : symmetric.values()) value = -value;
  DoubleVector values(size);
  RequireSuccess(LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', size, symmetric.values().data(), size,
                                values.data()),
                 "eigendecomposition");
  for (double& value : values) value = -value;
  return {std::move(values), std::move(symmetric)};
}

Svd SingularValueDecomposition(DoubleMatrix matrix) {
  const int rank = std::min(matrix.rows(), matrix.cols());
  Svd svd{DoubleMatrix(matrix.rows(), rank), DoubleVector(rank), DoubleMatrix(rank, matrix.cols())};
  RequireSuccess(
      LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', matrix.cols(), matrix.rows(), matrix.values().data(),
                     matrix.cols(), svd.values.data(), svd.right.values().data(), matrix.cols(),
                     svd.left.values().data(), rank),
      "singular value decomposition");
  return svd;
}

void OrthonormalizeRows(DoubleMatrix& matrix) {
  JEBENA_CHECK(matrix.rows() <= matrix.cols());
  const int count = matrix.rows();
  const int length = matrix.cols();
  double* data = matrix.values().data();
  DoubleVector reflectors(count);
  RequireSuccess(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, length, count, data, length, reflectors.data()),
                 "QR factorisation");
  RequireSuccess(
      LAPACKE_dorgqr(LAPACK_COL_MAJOR, length, count, count, data, length, reflectors.data()),
      "QR factorisation");
}

}  // namespace jebena
