#include "cudamatrix/cu-packed-matrix.h"
#include "cudamatrix/cu-vector.h"
#include "cudamatrix/flat-buffer.h"
#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

TEST_P(Operations, TheChunksOfAFlatBufferHoldEachSegmentAndZeros) {
  const std::vector<std::vector<FlatBuffer::Shape>> shapes = {
      {{rows_, cols_}, {1, cols_}}, {}, {{rows_, cols_}}};
  const FlatBuffer flat(*backend_, shapes);
  backend_->Run(op::Fill(flat.Segment(0)[0], 1));
  backend_->Run(op::Fill(flat.Segment(0)[1], 2));
  backend_->Run(op::Fill(flat.Segment(2)[0], 3));
  const CuSubMatrix by_chunk = Blank(flat.chunks().rows(), 1);
  backend_->Run(op::RowSums{Functor::kIdentity, by_chunk, {flat.chunks()}});
  CuSparseMatrix summer(*backend_);
  EXPECT_TRUE(Gives(
      op::SparseGemm{Blank(3, 1),
                     summer.Assign(flat.SegmentsToChunks(Vector{1, 1, -1}).Transposed()), by_chunk},
      DoubleMatrix(3, 1, {(rows_ + 2.0) * cols_, 0, -3.0 * rows_ * cols_}), 0));
}

TEST_P(Operations, ASymmetricMatrixAddsUpGemms) {
  CuSpMatrix gram(*backend_);
  gram.SetZero(cols_);
  for (int round = 0; round < 2; ++round) gram.AddGemm(Put(x_), Put(x_), Transpose::kLeft);
  const PackedMatrix found = gram.Download();
  const auto lower = [&](int i, int j) { return found.Row(std::max(i, j))[std::min(i, j)]; };
  EXPECT_TRUE(IsNear(Tabulate(cols_, cols_, lower),
                     Tabulate(cols_, cols_,
                              [&](int i, int j) {
                                return 2 * Sum(rows_, [&](int r) { return x_(r, i) * x_(r, j); });
                              }),
                     kTolerance));
}

TEST_P(Operations, AnAsynchronousDownloadHasTheValuesOfItsPlaceInTheQueue) {
  CuVector vector(*backend_, Access::kWriteOnly);
  CuMatrix in(*backend_, Access::kReadOnly);
  const CuSubVector part = vector.Resize(rows_ * cols_ + 5).Range(3, rows_ * cols_);
  std::vector<Future<Vector>> results;
  for (const Matrix* values : {&x_, &g_}) {
    backend_->Run(op::Copy(part.AsMatrix(rows_, cols_), in.Assign(*values)));
    results.push_back(backend_->DownloadAsync(part));
  }
  backend_->Run(op::Fill(part.AsColumn()));
  EXPECT_EQ(Matrix(rows_, cols_, results[1]()), g_);
  EXPECT_EQ(Matrix(rows_, cols_, results[0]()), x_);
  EXPECT_TRUE(backend_->DownloadAsync(part.Range(1, 0))().empty());
}

}  // namespace
}  // namespace jebena
