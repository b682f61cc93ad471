// Products and factorisations of small host matrices, in double, through OpenBLAS and LAPACK.
#pragma once

#include "matrix/matrix.h"

namespace jebena {

// a * b.
DoubleMatrix Multiply(const DoubleMatrix& a, const DoubleMatrix& b);

// a * a'.
DoubleMatrix Gram(const DoubleMatrix& a);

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
