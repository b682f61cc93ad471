// GEMMs and factorisations of small host matrices, through OpenBLAS and LAPACK. What needs double
// is done here, since the back ends compute in f32.
#pragma once

#include <optional>

#include "matrix/matrix.h"
#include "matrix/packed-matrix.h"

namespace jebena {

DoubleMatrix Transposed(const DoubleMatrix& matrix);

// a * b.
DoubleMatrix Multiply(const DoubleMatrix& a, const DoubleMatrix& b);

// a * lower.
DoubleMatrix MultiplyByTriangular(DoubleMatrix a, const DoublePackedMatrix& lower);

// a * a'.
DoubleMatrix Gram(const DoubleMatrix& a);

// The lower triangular L with L * L' = symmetric. There is none unless that is positive definite.
std::optional<DoublePackedMatrix> CholeskyFactor(DoublePackedMatrix symmetric);

DoublePackedMatrix InvertTriangular(DoublePackedMatrix lower);

struct Eigensystem {
  DoubleVector values;   // Largest first.
  DoubleMatrix vectors;  // One per row.
};
Eigensystem SymmetricEigensystem(DoubleMatrix symmetric);

// matrix = left * diag(values) * right, with as many values as the shorter side has.
struct Svd {
  DoubleMatrix left;
  DoubleVector values;  // Largest first.
  DoubleMatrix right;
};
Svd SingularValueDecomposition(DoubleMatrix matrix);

// Up to sign, what Gram-Schmidt gives; dependent rows are replaced. Needs rows <= columns.
void OrthonormalizeRows(DoubleMatrix& matrix);

}  // namespace jebena
