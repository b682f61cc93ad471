// Maps operations/products.h onto its kernels.
#pragma once

#include "cudamatrix/gpu/elementwise.h"
#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

inline void Enqueue(Launcher& gpu, const op::Gemm& op) { gpu.queue().Gemm(op, gpu.precision()); }
inline void Enqueue(Launcher& gpu, const op::SparseGemm& op) {
  gpu.Kernel("sparse_gemm", EachElement(op.out), op.out, op.left, op.right, op.mode);
}
inline void Enqueue(Launcher& gpu, const op::Densify& op) {
  Enqueue(gpu, op::Fill{op.out});
  gpu.Kernel("place_elements", EachElement(op.out.rows(), 1), op.out, op.in);
}

inline void Enqueue(Launcher& gpu, const op::RowDots& op) {
  gpu.Kernel("row_dots", EachRow(op.left), op.out, op.left, op.right, op.mode);
}
inline void Enqueue(Launcher& gpu, const op::SparseRowDots& op) {
  gpu.Kernel("sparse_row_dots", EachElement(op.out), op.out, op.left, op.right);
}
inline void Enqueue(Launcher& gpu, const op::RowArgmax& op) {
  gpu.Kernel("row_argmax", EachRow(op.in), op.out, op.in);
}
inline void Enqueue(Launcher& gpu, const op::AddColumnSums& op) {
  ColumnSums sums{
      .mode = WriteMode::kAccumulate, .terms = ColumnTerms::kValuesAndSquares, .in = op.in};
  (op.of == op::AddColumnSums::Of::kValues ? sums.first : sums.second) = op.out;
  gpu.SumColumns(sums);
}

}  // namespace jebena::gpu
