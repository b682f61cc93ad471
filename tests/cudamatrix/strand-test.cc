#include "cudamatrix/strand.h"

#include "cudamatrix/launch-tally.h"
#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

// More strands than OpenCL's kernels have buffers, of other shapes and lengths.
TEST_P(Operations, StrandsGiveWhatTheirTasksWouldInOrder) {
  constexpr int kStrands = 7;
  std::vector<std::pair<CuSubMatrix, CuSubMatrix>> results;
  const auto width = [&](int i) { return std::max(cols_ - 5 * i, 1); };
  {
    const StrandScope scope(*backend_);
    for (int i = 0; i < kStrands; ++i) {
      const CuSubMatrix x = Put(x_).Cols(0, width(i));
      const auto& [sums, squares] = results.emplace_back(Blank(1, width(i)), Put(g_).Cols(0, 1));
      Strand strand(*backend_);
      const CuSubMatrix scaled = strand.Matrix(rows_, width(i));
      strand.Run(op::Copy(scaled, x, static_cast<float>(i)));
      if (i % 2 == 1) strand.Run(op::Add(scaled, x));
      strand.Run(
          op::ColumnSums{Functor::kSquare, sums, {scaled}, WriteMode::kOverwrite, ValidColumn()});
      strand.Run(op::RowDots(squares, scaled, x, WriteMode::kAccumulate));
    }
  }
  for (int i = 0; i < kStrands; ++i) {
    const int scale = i + i % 2;
    EXPECT_TRUE(Holds(results[i].first, [&](int, int c) {
      return Sum(rows_, [&](int r) { return IsValid(r) ? std::pow(scale * x_(r, c), 2) : 0; });
    }));
    EXPECT_TRUE(Holds(results[i].second, [&](int r, int) {
      return g_(r, 0) + Sum(width(i), [&](int c) { return scale * x_(r, c) * x_(r, c); });
    }));
  }
}

TEST_P(Operations, StrandsMultiplyInEveryOrientation) {
  const Matrix square = RandomMatrix(random_, cols_, cols_);
  const op::Gemm plain{
      Put(g_), Put(x_), Put(square), Transpose::kNeither, -2, WriteMode::kAccumulate};
  const op::Gemm left{Blank(cols_, cols_), Put(x_), Put(g_), Transpose::kLeft};
  const op::Gemm right{Blank(rows_, cols_), Put(x_), Put(square), Transpose::kRight};
  {
    const StrandScope scope(*backend_);
    for (const op::Gemm& gemm : {plain, left, right}) Strand(*backend_).Run(gemm);
  }
  EXPECT_TRUE(Holds(plain.out, [&](int r, int c) {
    return g_(r, c) - 2 * Sum(cols_, [&](int k) { return x_(r, k) * square(k, c); });
  }));
  EXPECT_TRUE(Holds(left.out, [&](int r, int c) {
    return Sum(rows_, [&](int k) { return x_(k, r) * g_(k, c); });
  }));
  EXPECT_TRUE(Holds(right.out, [&](int r, int c) {
    return Sum(cols_, [&](int k) { return x_(r, k) * square(c, k); });
  }));
}

TEST_P(Operations, StrandsShareLaunchesUnlessTheyAddToOneView) {
  const CuSubMatrix counts = Put(Matrix(1, 3));
  LaunchTally tally;
  backend_->set_tally(&tally);
  {
    const StrandScope scope(*backend_);
    for (const int col : {0, 1, 2, 0, 1})
      Strand(*backend_).Run(op::Increase(counts.Cols(col, 1), 1));
  }
  backend_->set_tally(nullptr);
  EXPECT_TRUE(Holds(counts, DoubleMatrix(1, 3, {2, 2, 1}), 0));
  EXPECT_EQ(tally.totals["map_tasks"].launches, backend_->IsAsynchronous() ? 2 : 0);
}

TEST_P(Operations, AnErrorDropsTheStrandsThatWait) {
  const CuSubMatrix count = Put(Matrix(1, 1));
  const auto fail = [&] {
    const StrandScope scope(*backend_);
    Strand(*backend_).Run(op::Increase(count, 1));
    throw Error("a step has failed");
  };
  EXPECT_THROW(fail(), Error);
  backend_->JoinStrands();
  EXPECT_EQ(Get(count)(0, 0), backend_->IsAsynchronous() ? 0 : 1);
}

}  // namespace
}  // namespace jebena
