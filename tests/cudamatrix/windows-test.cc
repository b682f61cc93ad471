#include "base/integers.h"
#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

constexpr int kPlaces = 4;
constexpr int kOwnPlace = 1;

// The row at a place of a row's window, or -1. Every third row is padded, and has no window.
int RowAt(int row, int place, int rows) {
  const int source = row + place - kOwnPlace;
  return row % 3 != 1 && source >= 0 && source < rows && source % 3 != 1 ? source : -1;
}

struct Windows {
  Windows(Backend& backend, int rows) : window(backend), readers(backend) {
    SparseMatrix lists(rows);
    for (int row = 0; row < rows; ++row) {
      std::vector<SparseElement> frames;
      for (int place = 0; place < kPlaces; ++place) {
        if (RowAt(row, place, rows) >= 0)
          frames.push_back({RowAt(row, place, rows), static_cast<float>(place)});
      }
      lists.AppendRow(frames);
    }
    window.Assign(lists);
    readers.Assign(lists.Transposed());
  }

  CuSparseMatrix window;
  CuSparseMatrix readers;
};

TEST_P(Operations, SumWindowReadsOnlyListedRows) {
  const Windows windows(*backend_, rows_);
  const auto sum = [&](int power) {
    return [&, power](int r, int c) {
      return Sum(kPlaces, [&](int j) {
        return RowAt(r, j, rows_) < 0 ? 0 : std::pow(x_(RowAt(r, j, rows_), c), power);
      });
    };
  };
  const CuSubMatrix x = Put(WithPaddedRows(x_, kNan));
  const op::SumWindow all{Blank(rows_, cols_), x, windows.window.view(), 1, Blank(rows_, cols_),
                          Blank(rows_, 1)};
  EXPECT_TRUE(Gives(all, sum(1)));
  EXPECT_TRUE(Holds(all.squares, sum(2)));
  EXPECT_TRUE(Holds(all.counts, sum(0), 0));
  EXPECT_TRUE(Gives(op::SumWindow{Blank(rows_, cols_), x, windows.window.view(), 2},
                    [&](int r, int c) { return 2 * sum(1)(r, c); }));
  EXPECT_TRUE(
      Gives(op::SumWindow{.out = all.out, .in = x, .window = all.window, .place = 1},
            [&](int r, int c) { return RowAt(r, 1, rows_) < 0 ? 0 : x_(RowAt(r, 1, rows_), c); }));
}

TEST_P(Operations, Pooling) {
  using Mode = op::FramePooling::Mode;
  // Result 0 pools the live even rows, result 1 the live odd ones, and result 2 nothing.
  SparseMatrix lists(rows_);
  std::vector<std::vector<SparseElement>> frames(3);
  for (int row = 0; row < rows_; ++row) {
    if (IsValid(row)) frames[row % 2].push_back({row, 0});
  }
  for (const auto& list : frames) lists.AppendRow(list);
  CuSparseMatrix window(*backend_);
  CuSparseMatrix readers(*backend_);
  window.Assign(lists);
  readers.Assign(lists.Transposed());
  const Matrix x(Tabulate(rows_, cols_, [&](int r, int c) {
    return c == 5 ? 0 : std::round(x_(r, c));
  }));  // With ties.
  const Matrix g = RandomMatrix(random_, 3, cols_);

  for (const op::FramePooling& how : {op::FramePooling{Mode::kMax},
                                      {Mode::kAverage},
                                      {Mode::kSum},
                                      {Mode::kFirst},
                                      {Mode::kLast},
                                      {Mode::kPnorm, 1},
                                      {Mode::kPnorm, 2.5}}) {
    DoubleMatrix y(3, cols_);
    DoubleMatrix dx(rows_, cols_);
    for (int r = 0; r < 3; ++r) {
      const std::vector<SparseElement>& list = frames[r];
      for (int c = 0; c < cols_ && !list.empty(); ++c) {
        const auto less = [&](const auto& a, const auto& b) {
          return x(a.index, c) < x(b.index, c);
        };
        const int chosen =
            (how.mode == Mode::kMax     ? *std::max_element(list.begin(), list.end(), less)
             : how.mode == Mode::kFirst ? list.front()
                                        : list.back())
                .index;
        const double norm = std::pow(
            Sum(Size(list),
                [&](int i) { return std::pow(std::abs(double{x(list[i].index, c)}), how.p); }),
            1.0 / how.p);
        for (const SparseElement& frame : list) {
          const double value = x(frame.index, c);
          double slope = frame.index == chosen ? 1 : 0;
          if (how.mode == Mode::kSum) slope = 1;
          if (how.mode == Mode::kAverage) slope = 1.0 / Size(list);
          if (how.mode == Mode::kPnorm)
            slope =
                value == 0 ? 0 : std::copysign(std::pow(std::abs(value) / norm, how.p - 1), value);
          y(r, c) += slope * value;  // Each mode is homogeneous of degree 1.
          dx(frame.index, c) = slope * g(r, c);
        }
      }
    }
    const op::PoolFrames pool{Blank(3, cols_), Blank(3, cols_), Put(WithPaddedRows(x, kNan)),
                              window.view(), how};
    EXPECT_TRUE(Gives(pool, y));
    EXPECT_TRUE(Gives(
        op::PoolFramesBackward{Blank(rows_, cols_), pool.memo, pool.x, Put(g), readers.view(), how},
        dx));
  }
}

// Attention of one head at one row, in double: the result, and then the weights.
std::vector<double> Attended(const DoubleMatrix& x, int row, int head,
                             const op::AttentionShape& shape) {
  std::vector<double> result(shape.value_dim + kPlaces);
  if (RowAt(row, kOwnPlace, x.rows()) < 0) return result;
  const auto at = [&](int place, int col) {
    const int source = RowAt(row, place, x.rows());
    return source < 0 ? 0 : x(source, head * shape.head_in() + col);
  };
  double total = 0;
  for (int j = 0; j < kPlaces; ++j) {
    const double match =
        Sum(shape.key_dim, [&](int i) { return at(kOwnPlace, shape.query_col() + i) * at(j, i); });
    const double weight = std::exp(shape.key_scale * match + at(kOwnPlace, shape.terms_col() + j));
    for (int i = 0; i < shape.value_dim; ++i) result[i] += weight * at(j, shape.key_dim + i);
    total += result[shape.value_dim + j] = weight;
  }
  for (double& value : result) value /= total;
  return result;
}

TEST_P(Operations, Attention) {
  const int rows = std::min(rows_, 14);
  const Windows windows(*backend_, rows);
  for (const bool with_weights : {true, false}) {
    const op::AttentionShape shape{2, 11, 19, kPlaces, kOwnPlace, 0.3F, with_weights};
    const Matrix x = RandomMatrix(random_, rows, 2 * shape.head_in());
    const Matrix g = RandomMatrix(random_, rows, 2 * shape.head_out());
    DoubleMatrix exact(x);
    const op::Attend attend{Blank(rows, g.cols()), Blank(rows, 2 * kPlaces),
                            Blank(rows, 2),        Put(x),
                            windows.window.view(), shape};
    EXPECT_TRUE(Gives(attend, [&](int r, int c) {
      return Attended(exact, r, c / shape.head_out(), shape)[c % shape.head_out()];
    }));
    EXPECT_TRUE(Holds(attend.entropies, [&](int r, int head) {
      const std::vector<double> result = Attended(exact, r, head, shape);
      return -Sum(IsValid(r) ? kPlaces : 0, [&](int j) {
        return result[shape.value_dim + j] * std::log(result[shape.value_dim + j]);
      });
    }));

    const auto objective = [&](int row, int col, double change) {
      const int head = col / shape.head_in();
      exact(row, col) += change;
      const double sum = Sum(rows, [&](int r) {
        if (std::abs(r - row) >= kPlaces) return 0.0;
        const std::vector<double> y = Attended(exact, r, head, shape);
        return Sum(shape.head_out(),
                   [&](int i) { return y[i] * g(r, head * shape.head_out() + i); });
      });
      exact(row, col) = x(row, col);
      return sum;
    };
    EXPECT_TRUE(Gives(
        op::AttendBackward{Blank(rows, x.cols()), Blank(rows, 2 * kPlaces), attend.weights,
                           attend.x, Put(g), windows.window.view(), windows.readers.view(), shape},
        [&](int r, int c) { return (objective(r, c, 1e-5) - objective(r, c, -1e-5)) / 2e-5; }));
  }
}

}  // namespace
}  // namespace jebena
