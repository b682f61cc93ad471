#include "cudamatrix/cu-vector.h"
#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

Matrix Row(const Vector& values) { return {1, Size(values), values}; }

TEST_P(Operations, ScaleByAFactorOnTheDevice) {
  EXPECT_TRUE(Gives(op::ScaleBy{Blank(rows_, cols_), Put(x_), Put(Row({3})), -0.5},
                    [&](int r, int c) { return -1.5 * x_(r, c); }));
  EXPECT_TRUE(Gives(op::ScaleBy{Put(g_), Put(x_), Put(Row({3})), 2, WriteMode::kAccumulate},
                    [&](int r, int c) { return g_(r, c) + 6 * x_(r, c); }));
  // The input is NaN.
  EXPECT_TRUE(Gives(op::ScaleBy{Blank(rows_, cols_), Blank(rows_, cols_), Put(Row({0}))},
                    [](int, int) { return 0; }));
  EXPECT_TRUE(
      Gives(op::ScaleBy{Put(g_), Blank(rows_, cols_), Put(Row({0})), 1, WriteMode::kAccumulate},
            [&](int r, int c) { return g_(r, c); }));
}

TEST_P(Operations, LimitChangeCutsEachPartAndThenTheWhole) {
  const auto length = [&](int c) { return 0.5 * std::abs(g_(0, c) * x_(0, c)); };
  const auto limit = [](int c) { return c % 3 == 1 ? 0 : 0.125; };
  const auto share = [&](int c) {
    return limit(c) == 0 ? 1 : std::min(1.0, 2 * limit(c) / length(c));
  };
  const double whole =
      std::sqrt(Sum(cols_, [&](int c) { return std::pow(share(c) * length(c), 2); }));
  const Matrix squares(Tabulate(1, cols_, [&](int, int c) { return x_(0, c) * x_(0, c); }));
  for (const double room : {0.0, 0.5, 2.0}) {
    const op::MaxChange op{
        .out = Blank(1, cols_ + 1),
        .times_clipped = Put(Row(Vector(cols_ + 1, 5))),
        .squares = Put(squares),
        .rates = Put(g_).Row(0),
        .limits = Put(Matrix(Tabulate(1, cols_, [&](int, int c) { return limit(c); }))),
        .scale = -0.5,
        .limit = static_cast<float>(room * whole / 2),
        .limit_scale = 2};
    const double common = room == 0.5 ? room : 1;
    EXPECT_TRUE(Gives(op, [&](int, int c) { return c < cols_ ? common * share(c) : 1; }));
    EXPECT_TRUE(Holds(op.times_clipped,
                      [&](int, int c) { return (c < cols_ ? share(c) : common) < 1 ? 6 : 5; }));
    for (const float bad : {kNan, std::numeric_limits<float>::infinity()}) {
      backend_->Run(op::Fill{op.squares.Cols(cols_ - 1, 1), bad});
      EXPECT_TRUE(Gives(op, [](int, int) { return 0; }));
    }
  }
}

TEST_P(Operations, LimitChangeOfNothingIsFinite) {
  const CuSubMatrix none = Blank(1, 0);
  EXPECT_TRUE(Gives(op::MaxChange{Blank(1, 1), Put(Row({0})), none, none, none, 1, 2},
                    [](int, int) { return 1; }));
}

TEST_P(Operations, RestoreNorm) {
  const int size = std::min(rows_, cols_);
  const CuSubMatrix moments = Put(x_.Block(0, size, 0, size));
  const double sum = Sum(size * size, [&](int i) { return std::pow(x_(i / size, i % size), 2); });
  for (const float beyond : {3.0F, -3.0F}) {
    EXPECT_TRUE(
        Gives(op::RestoreNorm{Put(Row({200})), Put(Row({7, beyond})), moments, moments},
              [&](int, int) { return 200 * std::sqrt(7 / (std::max(beyond, 0.0F) + sum)); }));
  }
  EXPECT_TRUE(
      Gives(op::RestoreNorm{Put(Row({2})), Put(Row({0, 0})), moments, Put(Matrix(size, size))},
            [](int, int) { return 2; }));
}

TEST_P(Operations, FloatingPullSlowsDownFarFromTheGoal) {
  for (const auto& pair : {std::pair(1.01, 1.0), {1.05, 0.5}, {1.5, 0.25}}) {
    const double spread = cols_ == 1 ? 1 : pair.first;
    const double speed = cols_ == 1 ? 1 : pair.second;
    const double beside = 2 * std::sqrt((spread - 1) / std::max(cols_ - 1, 1));
    const Matrix gram(Tabulate(cols_, cols_, [&](int r, int c) { return r == c ? 2 : beside; }));
    EXPECT_TRUE(Gives(op::SemiOrthogonalScale{Blank(1, 2), Put(gram)},
                      [&](int, int c) { return c == 0 ? 2 * spread : speed / (2 * spread); }));
  }
  EXPECT_TRUE(Gives(op::SemiOrthogonalScale{Blank(1, 2), Put(Matrix(cols_, cols_))},
                    [](int, int) { return 0; }));
}

TEST_P(Operations, ALaterDownloadHasTheValuesOfItsPlaceInTheQueue) {
  CuVector vector(*backend_, Access::kWriteOnly);
  CuMatrix in(*backend_, Access::kReadOnly);
  const CuSubVector part = vector.Resize(rows_ * cols_ + 5).Range(3, rows_ * cols_);
  std::vector<Future<Vector>> results;
  for (const Matrix* values : {&x_, &g_}) {
    backend_->Run(op::Copy{part.AsMatrix(rows_, cols_), in.Assign(*values)});
    results.push_back(backend_->DownloadAsync(part));
  }
  backend_->Run(op::Fill{part.AsColumn()});
  EXPECT_EQ(Matrix(rows_, cols_, results[1]()), g_);
  EXPECT_EQ(Matrix(rows_, cols_, results[0]()), x_);
  EXPECT_TRUE(backend_->DownloadAsync(part.Range(1, 0))().empty());
}

}  // namespace
}  // namespace jebena
