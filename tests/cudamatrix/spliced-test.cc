// Spliced products against sums in double, with tiles in every arrangement that plans make.
#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

// For each tap, the source row of each result; -1 where it has none.
using Reads = std::vector<std::vector<int>>;

template <class Source>
Reads MakeReads(int taps, int rows, Source source) {
  Reads reads(taps);
  for (int tap = 0; tap < taps; ++tap) {
    for (int row = 0; row < rows; ++row) reads[tap].push_back(source(tap, row));
  }
  return reads;
}

// All sources are below 2 * rows + 20.
std::vector<Reads> Arrangements(int rows) {
  const int third = CeilDivide(rows, 3);
  return {
      MakeReads(1, rows, [](int, int row) { return row; }),
      MakeReads(2, rows, [](int tap, int row) { return row + 4 * tap; }),
      MakeReads(3, rows, [](int tap, int row) { return row + tap; }),
      MakeReads(5, rows, [](int tap, int row) { return row + 3 * (4 - tap); }),
      // Frames in the order of t mod 3.
      MakeReads(2, rows,
                [=](int tap, int row) {
                  const int phase = row / third + tap;
                  return phase % 3 * (third + 1) + row % third + phase / 3;
                }),
      // Chains of two; no shared rows; the same rows twice; an optional tap; a row that one tap
      // reads twice.
      MakeReads(2, rows, [=](int tap, int row) { return row + tap * CeilDivide(rows, 2); }),
      MakeReads(2, rows, [=](int tap, int row) { return row + tap * rows; }),
      MakeReads(2, rows, [](int, int row) { return row; }),
      MakeReads(3, rows,
                [](int tap, int row) { return tap > 0 && row < 5 ? -1 : row + 5 - 2 * tap; }),
      MakeReads(2, rows, [=](int tap, int row) { return row % third + tap; }),
  };
}

std::vector<CuTile> TilesOf(const Reads& reads, const CuSubMatrix& source, WriteMode mode) {
  std::vector<CuTile> tiles;
  for (int tap = 0; tap < Size(reads); ++tap) {
    const std::vector<int>& rows = reads[tap];
    for (int first = 0, end = 1; first < Size(rows); first = end++) {
      if (rows[first] < 0) continue;
      while (end < Size(rows) && rows[end] == rows[end - 1] + 1) ++end;
      tiles.push_back({source.Rows(rows[first], end - first), first, tap * source.cols(), mode});
    }
  }
  return tiles;
}

class Spliced {
 public:
  Spliced(Random& random, Reads tap_reads, int width, int outputs)
      : reads(std::move(tap_reads)),
        rows(Size(reads[0])),
        source(RandomMatrix(random, 2 * rows + 20, width)),
        weights(RandomMatrix(random, outputs, Size(reads) * width)),
        y(RandomMatrix(random, rows, outputs)),
        x(Tabulate(rows, weights.cols(), [&](int row, int col) {
          const int from = reads[col / width][row];
          return from < 0 ? 0 : source(from, col % width);
        })) {}

  [[nodiscard]] DoubleMatrix Product() const {
    return Tabulate(rows, y.cols(), [&](int r, int c) {
      return Sum(x.cols(), [&](int k) { return x(r, k) * weights(c, k); });
    });
  }

  // With respect to the source.
  [[nodiscard]] DoubleMatrix Derivative() const {
    DoubleMatrix deriv(source.rows(), source.cols());
    for (int row = 0; row < rows; ++row) {
      for (int col = 0; col < x.cols(); ++col) {
        const int from = reads[col / source.cols()][row];
        if (from < 0) continue;
        deriv(from, col % source.cols()) +=
            Sum(y.cols(), [&](int k) { return double{y(row, k)} * weights(k, col); });
      }
    }
    return deriv;
  }

  Reads reads;
  int rows;
  Matrix source;
  Matrix weights;
  Matrix y;
  DoubleMatrix x;
};

// The last two take more than one block, on either side.
std::vector<Spliced> Problems(Random& random, int rows, int cols) {
  std::vector<Spliced> problems;
  for (Reads& reads : Arrangements(rows))
    problems.emplace_back(random, std::move(reads), cols / 4 + 1, cols / 9 + 1);
  if (rows < 100) return problems;
  problems.emplace_back(random, Arrangements(40)[1], 1030, 135);
  problems.emplace_back(random, Arrangements(40)[2], 20, 530);
  return problems;
}

TEST_P(Operations, SplicedProducts) {
  for (const Spliced& s : Problems(random_, rows_, cols_)) {
    const DoubleMatrix product = s.Product();
    const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
    const Matrix bias = RandomMatrix(random_, 1, s.y.cols());
    const CuSubMatrix weights = Put(s.weights);
    backend_->Freeze(*weights.buffer());
    EXPECT_TRUE(Gives(op::SplicedProduct{Blank(s.rows, s.y.cols()), x, weights, Put(bias),
                                         WriteMode::kOverwrite, true},
                      [&](int r, int c) { return std::max(product(r, c) + bias(0, c), 0.0); }));
    EXPECT_TRUE(Gives(op::SplicedProduct{Put(s.y), x, weights, {}, WriteMode::kAccumulate},
                      [&](int r, int c) { return product(r, c) + s.y(r, c); }));

    const CuSubMatrix squares = Put(s.y).Cols(0, 1);
    backend_->Run(op::SplicedProduct{.out = Put(s.y),
                                     .x = x,
                                     .weights = weights,
                                     .mode = WriteMode::kAccumulate,
                                     .x_squares = squares});
    EXPECT_TRUE(Holds(squares, [&](int r, int) {
      return s.y(r, 0) + Sum(s.x.cols(), [&](int k) { return s.x(r, k) * s.x(r, k); });
    }));
  }
}

TEST_P(Operations, SplicedProductsSeeChangesToWeightsThatAreNotFrozen) {
  const Spliced s(random_, Arrangements(rows_)[1], cols_, cols_ / 9 + 1);
  const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
  const op::SplicedProduct op{Blank(rows_, s.y.cols()), x, Put(s.weights)};
  backend_->Run(op);
  backend_->Run(op::Copy{op.weights, op.weights, 2});
  EXPECT_TRUE(Gives(op, [product = s.Product()](int r, int c) { return 2 * product(r, c); }));
  backend_->Upload(op.weights, s.weights.values());
  EXPECT_TRUE(Gives(op, s.Product()));
}

TEST_P(Operations, SplicedProductsBackward) {
  for (const Spliced& s : Problems(random_, rows_, cols_)) {
    const DoubleMatrix deriv = s.Derivative();
    const CuSubMatrix out = Put(s.source);
    std::vector<CuTile> tiles = TilesOf(s.reads, out, WriteMode::kAccumulate);
    CuTile& first = tiles.front();
    first.mode = WriteMode::kOverwrite;
    backend_->Run(op::SplicedBackward{tiles, Put(s.y), Put(s.weights)});
    EXPECT_TRUE(Holds(out, [&](int r, int c) {
      const bool is_overwritten = r >= s.reads[0][0] && r < s.reads[0][0] + first.view.rows();
      return deriv(r, c) + (is_overwritten ? 0 : s.source(r, c));
    }));
  }
}

TEST_P(Operations, SplicedProductsGradient) {
  for (const Spliced& s : Problems(random_, rows_, cols_)) {
    const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
    EXPECT_TRUE(Gives(op::AddSplicedGradient{Put(s.weights), Put(s.y), x}, [&](int r, int c) {
      return s.weights(r, c) + Sum(s.rows, [&](int k) { return s.y(k, r) * s.x(k, c); });
    }));
  }
}

}  // namespace
}  // namespace jebena
