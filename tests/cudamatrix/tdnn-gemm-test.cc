// TDNN GEMMs against sums in double.
#include <array>

#include "cudamatrix/scratch.h"
#include "cudamatrix/tdnn-problems.h"

namespace jebena {
namespace {

TEST_P(Operations, TdnnGemm) {
  for (const TdnnProblem& s : DenseAndSparseProblems(random_, rows_, cols_)) {
    const DoubleMatrix product = s.Product();
    const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
    const Matrix bias = RandomMatrix(random_, 1, s.y.cols());
    const CuSubMatrix weights = Put(s.weights);
    backend_->Freeze(*weights.buffer());
    EXPECT_TRUE(Gives(
        op::TdnnGemm{Blank(s.rows, s.y.cols()), x, weights, Put(bias), WriteMode::kOverwrite, true},
        [&](int r, int c) { return std::max(product(r, c) + bias(0, c), 0.0); }));
    EXPECT_TRUE(Gives(op::TdnnGemm{Put(s.y), x, weights, {}, WriteMode::kAccumulate},
                      [&](int r, int c) { return product(r, c) + s.y(r, c); }));

    const CuSubMatrix squares = Put(s.y).Cols(0, 1);
    backend_->Run(op::TdnnGemm{.out = Put(s.y),
                               .x = x,
                               .weights = weights,
                               .mode = WriteMode::kAccumulate,
                               .x_squares = squares});
    EXPECT_TRUE(Holds(squares, [&](int r, int) {
      return s.y(r, 0) + Sum(s.x.cols(), [&](int k) { return s.x(r, k) * s.x(r, k); });
    }));
  }
}

TEST_P(Operations, TdnnGemmsSeeChangesToWeightsThatAreNotFrozen) {
  const TdnnProblem s(random_, Arrangements(rows_)[1], cols_, cols_ / 9 + 1);
  const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
  const op::TdnnGemm op{Blank(rows_, s.y.cols()), x, Put(s.weights)};
  backend_->Run(op);
  backend_->Run(op::Copy(op.weights, op.weights, 2));
  EXPECT_TRUE(Gives(op, [product = s.Product()](int r, int c) { return 2 * product(r, c); }));
  backend_->Upload(op.weights, s.weights.values());
  EXPECT_TRUE(Gives(op, s.Product()));
}

TEST_P(Operations, TdnnGemmBackward) {
  for (const TdnnProblem& s : DenseAndSparseProblems(random_, rows_, cols_)) {
    const DoubleMatrix deriv = s.Derivative();
    const CuSubMatrix out = Put(s.source);
    std::vector<CuTile> tiles = TilesOf(s.reads, out, WriteMode::kAccumulate);
    CuTile& first = tiles.front();
    first.mode = WriteMode::kOverwrite;
    backend_->Run(op::TdnnGemmBackward{tiles, Put(s.y), Put(s.weights)});
    EXPECT_TRUE(Holds(out, [&](int r, int c) {
      const bool is_overwritten = r >= s.reads[0][0] && r < s.reads[0][0] + first.view.rows();
      return deriv(r, c) + (is_overwritten ? 0 : s.source(r, c));
    }));
  }
}

TEST_P(Operations, TdnnGemmBackwardStartsFromABypass) {
  for (const TdnnProblem& s : Problems(random_, rows_, cols_)) {
    const CuSubMatrix all = Put(s.source);
    const std::vector<CuTile> tiles = TilesOf(s.reads, all, WriteMode::kAccumulate);
    const CuSubMatrix whole = HullOf(tiles);
    const int top = FirstRowIn(all, {whole});
    const int first = random_.Integer(0, whole.rows() - 1);
    const Matrix above =
        RandomMatrix(random_, random_.Integer(1, whole.rows() - first), all.cols());
    const int end = first + above.rows();
    std::vector<op::ScaledCopy> start = {
        {whole.Rows(first, above.rows()), Put(above), WriteMode::kOverwrite, 0.5}};
    if (first > 0) start.push_back({whole.Rows(0, first)});
    if (end < whole.rows()) start.push_back({whole.Rows(end, whole.rows() - end)});
    backend_->Run(
        op::TdnnGemmBackward{tiles, Put(s.y), Put(s.weights), Precision::kFloat, {start}});
    EXPECT_TRUE(Holds(whole, [&, deriv = s.Derivative()](int r, int c) {
      return deriv(top + r, c) +
             (r >= first && r < first + above.rows() ? 0.5 * above(r - first, c) : 0);
    }));
  }
}

TEST_P(Operations, TdnnGemmGradient) {
  for (const TdnnProblem& s : DenseAndSparseProblems(random_, rows_, cols_)) {
    const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
    EXPECT_TRUE(Gives(op::TdnnGemmGradient{Put(s.weights), Put(s.y), x}, [&](int r, int c) {
      return s.weights(r, c) + Sum(s.rows, [&](int k) { return s.y(k, r) * s.x(k, c); });
    }));
  }
}

TEST_P(Operations, NanAmongZerosReachesTheResult) {
  for (const bool normalizes : {false, true}) {
    TdnnProblem s(random_, Arrangements(70)[0], 96, 96);
    s.Rectify(random_, normalizes, false);
    const int row = normalizes ? 0 : 33;  // The first is among those that the zeros are judged by.
    s.source(row, 50) = kNan;
    const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
    const op::TdnnGemm forward{Put(s.y), x, Put(s.weights), {}, WriteMode::kOverwrite, true};
    const op::TdnnGemmGradient gradient{Put(s.weights), Put(s.y), x};
    backend_->Run(forward);
    backend_->Run(gradient);
    const auto nans = [&](const CuSubMatrix& view) {
      const Matrix all = Get(view);
      return std::ranges::count_if(all.values(), [](float value) { return std::isnan(value); });
    };
    for (const CuSubMatrix& view :
         {forward.out, forward.out.Rows(row, 1), gradient.out, gradient.out.Cols(50, 1)})
      EXPECT_EQ(nans(view), 96);
  }
}

TEST(TdnnGemms, GiveTheSameBitsOnAnyNumberOfThreads) {
  Random random(1);
  for (const TdnnProblem& s : SparseProblems(random)) {
    const auto results = [&](int threads) {
      Backend& backend = *SharedBackend("cpu", threads);
      Scratch scratch(backend);
      const CuSubMatrix source = scratch.Put(s.source);
      const CuSubMatrix weights = scratch.Put(s.weights);
      const CuSubMatrix y = scratch.Put(s.y);
      const CuSubMatrix product = scratch.Put(s.y);
      const std::vector<CuTile> x = TilesOf(s.reads, source, WriteMode::kAccumulate);
      backend.Run(op::TdnnGemm{product, x, weights});
      backend.Run(op::TdnnGemmGradient{weights, y, x});
      backend.Run(op::TdnnGemmBackward{x, y, weights});
      return std::array{Download(backend, product), Download(backend, source)};
    };
    EXPECT_TRUE(results(1) == results(3));
  }
}

// With values that bf16 holds, only the sum for a row that one tap reads twice may be rounded.
TEST_P(Operations, OuterProductsShareTheirGemmsWithProjections) {
  constexpr int kRank = 3;
  for (TdnnProblem& s : Problems(random_, rows_, cols_)) {
    s.RoundToBfloat16();
    const bool has_one = random_.Chance(0.5);
    const bool is_rounded = random_.Chance(0.5);
    const WriteMode mode = random_.Chance(0.5) ? WriteMode::kOverwrite : WriteMode::kAccumulate;
    const auto put = [&](const Matrix& values) {
      return is_rounded ? PutRounded(values, true) : Put(values);
    };
    const int cols = s.x.cols() + 2 + (has_one ? 1 : 0);  // Two have no tile.
    const DoubleMatrix x = Tabulate(s.rows, cols, [&](int r, int c) {
      return c < s.x.cols() ? s.x(r, c) : c == s.x.cols() + 2 ? 1 : 0;
    });
    const Matrix before = RandomMatrix(random_, s.y.cols(), cols);
    const auto projection = [&](int dim) {
      return op::Projection{Blank(s.rows, kRank), Blank(1, s.rows),
                            Put(RoundedToBfloat16(RandomMatrix(random_, kRank, dim)))};
    };
    const std::vector<CuTile> tiles = TilesOf(s.reads, put(s.source), WriteMode::kOverwrite);
    const op::OuterProducts op{Put(before),       put(s.y),         {s.rows, tiles, has_one}, mode,
                               Precision::kFloat, projection(cols), projection(s.y.cols())};
    backend_->Run(op);
    EXPECT_TRUE(Holds(
        op.sum,
        [&](int r, int c) {
          return (mode == WriteMode::kAccumulate ? before(r, c) : 0) +
                 Sum(s.rows, [&](int k) { return s.y(k, r) * x(k, c); });
        },
        is_rounded ? kBfloat16Step : kTolerance));
    const auto expect = [&](const op::Projection& found, const DoubleMatrix& rows) {
      const Matrix directions = Get(found.directions);
      EXPECT_TRUE(Holds(found.out, [&](int r, int c) {
        return Sum(rows.cols(), [&](int k) { return rows(r, k) * directions(c, k); });
      }));
      EXPECT_TRUE(Holds(found.squares, [&](int, int r) {
        return Sum(rows.cols(), [&](int k) { return rows(r, k) * rows(r, k); });
      }));
    };
    expect(op.of_x, x);
    expect(op.of_y_deriv, DoubleMatrix(s.y));
  }
}

// Descriptors can take overlapping ranges of one node's columns.
TEST_P(Operations, TdnnGemmBackwardWritesOverlappingTilesInOrder) {
  if (cols_ < 3) return;
  const int width = cols_ - 2;
  const Matrix y = RandomMatrix(random_, rows_, 4);
  const Matrix weights = RandomMatrix(random_, 4, 2 * width);
  const CuSubMatrix out = Put(x_);
  const std::vector<CuTile> tiles = {{out.Cols(0, width)},
                                     {out.Cols(2, width), 0, width, WriteMode::kAccumulate}};
  backend_->Run(op::TdnnGemmBackward{tiles, Put(y), Put(weights)});
  EXPECT_TRUE(Holds(out, [&](int r, int c) {
    const auto term = [&](int col) {
      return Sum(4, [&](int k) { return y(r, k) * weights(k, col); });
    };
    return (c < width ? term(c) : x_(r, c)) + (c >= 2 ? term(width + c - 2) : 0);
  }));
}

}  // namespace
}  // namespace jebena
