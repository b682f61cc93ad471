#include "cudamatrix/cpu/gemm.h"

#include "cudamatrix/cpu/host-buffer.h"

// On x86 oneDNN is the faster on the thin shapes of speech networks, and it picks its kernels by
// instruction set, where OpenBLAS must know the processor's model. Elsewhere it has no tuned ones.
#if defined(JEBENA_HAVE_ONEDNN) && defined(__x86_64__)
#define JEBENA_GEMM_BY_ONEDNN
#include <dnnl.h>
#include <omp.h>
#else
#include <cblas.h>
#endif

namespace jebena::cpu {
namespace {

void GemmOnThisThread(const op::Gemm& op) {
  const bool left_transposed = op.transpose == Transpose::kLeft;
  const bool right_transposed = op.transpose == Transpose::kRight;
  const float keep = op.mode == WriteMode::kAccumulate ? 1 : 0;
#ifdef JEBENA_GEMM_BY_ONEDNN
  omp_set_num_threads(1);
  const dnnl_status_t status =
      dnnl_sgemm(left_transposed ? 'T' : 'N', right_transposed ? 'T' : 'N', op.out.rows(),
                 op.out.cols(), op.depth(), op.scale, RowData(op.left), op.left.stride(),
                 RowData(op.right), op.right.stride(), keep, RowData(op.out), op.out.stride());
  JEBENA_CHECK(status == dnnl_success);
#else
  [[maybe_unused]] static const bool kSingleThreaded = (openblas_set_num_threads(1), true);
  cblas_sgemm(CblasRowMajor, left_transposed ? CblasTrans : CblasNoTrans,
              right_transposed ? CblasTrans : CblasNoTrans, op.out.rows(), op.out.cols(),
              op.depth(), op.scale, RowData(op.left), op.left.stride(), RowData(op.right),
              op.right.stride(), keep, RowData(op.out), op.out.stride());
#endif
}

op::Gemm RowsOf(op::Gemm op, int first, int count) {
  op.out = op.out.Rows(first, count);
  op.left =
      op.transpose == Transpose::kLeft ? op.left.Cols(first, count) : op.left.Rows(first, count);
  return op;
}

op::Gemm ColsOf(op::Gemm op, int first, int count) {
  op.out = op.out.Cols(first, count);
  op.right =
      op.transpose == Transpose::kRight ? op.right.Rows(first, count) : op.right.Cols(first, count);
  return op;
}

}  // namespace

// Threads split the longer side of the result, so that each repacks only the smaller operand.
void SplitGemm(const op::Gemm& op, const Threads& threads,
               const std::function<void(const op::Gemm&)>& multiply) {
  constexpr int kGrain = 16;
  constexpr int kProductsPerElementCost = 16;
  const bool by_rows = op.out.rows() >= op.out.cols();
  const CuSubMatrix& shared = by_rows ? op.right : op.left;
  const int64_t cost = int64_t{shared.rows()} * shared.cols() / kProductsPerElementCost;
  threads.Split(by_rows ? op.out.rows() : op.out.cols(), kGrain, cost, [&](int begin, int end) {
    multiply(by_rows ? RowsOf(op, begin, end - begin) : ColsOf(op, begin, end - begin));
  });
}

void Gemm(const op::Gemm& op, const Threads& threads) { SplitGemm(op, threads, GemmOnThisThread); }

std::string_view GemmLibrary() {
#ifdef JEBENA_GEMM_BY_ONEDNN
  return "oneDNN";
#else
  return "OpenBLAS";
#endif
}

}  // namespace jebena::cpu
