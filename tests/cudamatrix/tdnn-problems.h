// TDNN GEMMs with tiles in every arrangement that plans make, and their results in double.
#pragma once

#include "cudamatrix/operations-test.h"

namespace jebena {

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
inline std::vector<Reads> Arrangements(int rows) {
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

inline std::vector<CuTile> TilesOf(const Reads& reads, const CuSubMatrix& source, WriteMode mode) {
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

class TdnnProblem {
 public:
  TdnnProblem(Random& random, Reads tap_reads, int width, int outputs)
      : reads(std::move(tap_reads)),
        rows(Size(reads[0])),
        source(RandomMatrix(random, 2 * rows + 20, width)),
        weights(RandomMatrix(random, outputs, Size(reads) * width)),
        y(RandomMatrix(random, rows, outputs)),
        x(Spliced()) {}

  // As if the source had come from a ReLU and maybe a batch-norm, and y from a ReLU's derivative.
  void Rectify(Random& random, bool normalizes, bool has_relu_after) {
    const Matrix shifts = RandomMatrix(random, 1, source.cols(), normalizes ? 1 : 0);
    source = Matrix(Tabulate(source.rows(), source.cols(), [&](int r, int c) {
      return std::max(source(r, c) - 1, 0.0F) + shifts(0, c);
    }));
    for (float& value : y.values()) value = has_relu_after && random.Chance(0.85) ? 0 : value;
    x = Spliced();
  }

  void RoundToBfloat16() {
    for (Matrix* matrix : {&source, &weights, &y}) *matrix = RoundedToBfloat16(*matrix);
    for (double& value : x.values()) value = RoundedToBfloat16(value);
  }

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

 private:
  [[nodiscard]] DoubleMatrix Spliced() const {
    return Tabulate(rows, weights.cols(), [&](int row, int col) {
      const int from = reads[col / source.cols()][row];
      return from < 0 ? 0 : source(from, col % source.cols());
    });
  }
};

// The CPU skips their zeros. The last three take several batches, slabs and parts of the depth.
inline std::vector<TdnnProblem> SparseProblems(Random& random) {
  std::vector<TdnnProblem> problems;
  for (Reads& reads : Arrangements(215))
    problems.emplace_back(random, std::move(reads), random.Integer(91, 99), random.Integer(91, 99));
  problems.emplace_back(random, Arrangements(270)[0], 275, 203);
  problems.emplace_back(random, Arrangements(70)[1], 203, 275);
  problems.emplace_back(random, Arrangements(2100)[0], 80, 80);
  for (int i = 0; i < Size(problems); ++i) problems[i].Rectify(random, i % 3 != 1, i % 2 == 1);
  return problems;
}

inline std::vector<TdnnProblem> Problems(Random& random, int rows, int cols) {
  std::vector<TdnnProblem> problems;
  for (Reads& reads : Arrangements(rows))
    problems.emplace_back(random, std::move(reads), cols / 4 + 1, cols / 9 + 1);
  // A narrow input is spliced on a GPU, and a wide one is not.
  for (Reads& reads : Arrangements(std::min(rows, 30)))
    problems.emplace_back(random, std::move(reads), 5, 21);
  for (Reads& reads : Arrangements(std::min(rows, 30)))
    problems.emplace_back(random, std::move(reads), 40, 3);
  if (rows < 100) return problems;
  // These take more than one block, on either side.
  problems.emplace_back(random, Arrangements(40)[1], 1030, 135);
  problems.emplace_back(random, Arrangements(40)[2], 20, 800);
  problems.emplace_back(random, Arrangements(230)[0], 561, 545);
  return problems;
}

inline std::vector<TdnnProblem> DenseAndSparseProblems(Random& random, int rows, int cols) {
  std::vector<TdnnProblem> problems = Problems(random, rows, cols);
  if (rows >= 100) std::ranges::move(SparseProblems(random), std::back_inserter(problems));
  return problems;
}

}  // namespace jebena
