#include <array>

#include "base/integers.h"
#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// An LSTM with random operands. Derivatives come from differences in double; self-repair is the
// derivative of a multiple of the log of a function's slope.
struct ScalarLstm {
  // The five inputs of a cell, then its three peepholes.
  using Point = std::array<double, 8>;
  struct Values {
    std::array<double, 5> functions;
    double c;
    double m;
  };

  ScalarLstm(Random& random, int rows, int cell_count, int dropout_factors)
      : cells(cell_count),
        x(RandomMatrix(random, rows, 5 * cells + dropout_factors)),
        peepholes(RandomMatrix(random, 3, cells, 0.5)),
        y_deriv(RandomMatrix(random, rows, 2 * cells)),
        slopes(RandomMatrix(random, 1, 5 * cells)) {}

  static bool IsTanh(int function) { return function == 2 || function == 4; }
  static double Slope(int function, double y) { return IsTanh(function) ? 1 - y * y : y * (1 - y); }

  [[nodiscard]] bool IsRepaired(int function, int cell) const {
    return slopes(0, function * cells + cell) / (count(0, 0) + 1) < settings(0, function);
  }

  [[nodiscard]] Point PointOf(int row, int cell) const {
    Point point{};
    for (int i = 0; i < 8; ++i)
      point[i] = i < 5 ? x(row, i * cells + cell) : peepholes(i - 5, cell);
    return point;
  }

  [[nodiscard]] Values At(int row, const Point& point) const {
    const auto kept = [&](int i) { return x.cols() > 5 * cells ? x(row, 5 * cells + i) : 1; };
    const auto [a_i, a_f, a_c, a_o, c_prev, w_i, w_f, w_o] = point;
    const double i = Sigmoid(a_i + w_i * c_prev);
    const double f = Sigmoid(a_f + w_f * c_prev);
    const double c = kept(1) * f * c_prev + kept(0) * i * std::tanh(a_c);
    const double o = Sigmoid(a_o + w_o * c);
    return {{i, f, std::tanh(a_c), o, std::tanh(c)}, c, kept(2) * o * std::tanh(c)};
  }

  [[nodiscard]] double Derivative(int row, int cell, int coordinate) const {
    constexpr double kStep = 1e-4;
    const auto objective = [&](double step) {
      Point point = PointOf(row, cell);
      point[coordinate] += step;
      const Values values = At(row, point);
      return y_deriv(row, cell) * values.c + y_deriv(row, cells + cell) * values.m +
             Sum(5, [&](int k) {
               if (!IsRepaired(k, cell)) return 0.0;
               return settings(0, 5 + k) * std::log(Slope(k, values.functions[k])) /
                      (IsTanh(k) ? 2 : 1);
             });
    };
    return (objective(kStep) - objective(-kStep)) / (2 * kStep);
  }

  // Of op::LstmSums.
  [[nodiscard]] double Term(int row, int block, int cell) const {
    if (block < 3) return Derivative(row, cell, 5 + block);
    const int function = (block - 3) % 5;
    if (block >= 13) return IsRepaired(function, cell) ? 1 : 0;
    const double value = At(row, PointOf(row, cell)).functions[function];
    return block < 8 ? value : Slope(function, value);
  }

  int cells;
  Matrix x, peepholes, y_deriv, slopes;
  Matrix count{1, 1, {2}};
  Matrix settings{1, 10, {0.1, 0.2, 0.3, 0, 0.15, 0.01, 0.02, 0.03, 0.04, 0.05}};
};

TEST_P(Operations, LstmAndItsDerivatives) {
  const int cells = CeilDivide(cols_, cols_ > 100 ? 8 : 1);  // The formula is slow.
  for (const int dropout_factors : {0, 3}) {
    const ScalarLstm lstm(random_, rows_, cells, dropout_factors);
    const op::LstmInput in{Put(lstm.x), Put(lstm.peepholes)};
    const op::LstmRepair repair{Put(lstm.slopes), Put(lstm.count), Put(lstm.settings)};
    EXPECT_TRUE(Gives(op::Lstm{Blank(rows_, 2 * cells), in}, [&](int r, int c) {
      const ScalarLstm::Values values = lstm.At(r, lstm.PointOf(r, c % cells));
      return c < cells ? values.c : values.m;
    }));
    const DoubleMatrix x_deriv = Tabulate(rows_, lstm.x.cols(), [&](int r, int c) {
      return c < 5 * cells ? lstm.Derivative(r, c % cells, c / cells) : 0;
    });
    EXPECT_TRUE(Gives(op::LstmBackward{Blank(rows_, lstm.x.cols()), in, Put(lstm.y_deriv), repair},
                      x_deriv));

    const bool masked = dropout_factors > 0;
    const op::LstmSums sums{Blank(3, op::LstmSums::kBlocks * cells), in,
                            Put(masked ? WithPaddedRows(lstm.y_deriv, kNan) : lstm.y_deriv), repair,
                            masked ? ValidColumn() : CuSubMatrix()};
    const DoubleMatrix parts = Tabulate(3, sums.out.cols(), [&](int part, int c) {
      return Sum(rows_, [&](int r) {
        return r % 3 == part && (!masked || IsValid(r)) ? lstm.Term(r, c / cells, c % cells) : 0;
      });
    });
    EXPECT_TRUE(Gives(sums, parts));

    const Matrix before = RandomMatrix(random_, 1, parts.cols());
    const op::LstmBackwardAndSums in_place{in.x,   Put(before), in, Put(lstm.y_deriv),
                                           repair, sums.valid};
    EXPECT_TRUE(Gives(in_place, x_deriv));
    EXPECT_TRUE(Holds(in_place.sums, [&](int, int c) {
      return before(0, c) + Sum(3, [&](int part) { return parts(part, c); });
    }));
  }
}

TEST_P(Operations, ClipsRowsAndCountsTheValidOnes) {
  const float typical = std::sqrt(static_cast<float>(cols_));
  const auto length = [&](int r) {
    return std::sqrt(Sum(cols_, [&](int c) { return std::pow(x_(r, c) / 2, 2); }));
  };
  const auto on_boundary = [](int r) {
    const int shifted = -7 + r / 2 * 3 - r % 2;
    return FloorDivide(shifted, 5) != FloorDivide(shifted - 2, 5);
  };
  const auto zeroed = [&](int r) { return on_boundary(r) && length(r) > 0.95 * typical; };
  const CuSubMatrix in_place = Put(x_);
  const CuSubMatrix counts = Put({1, 4, Vector(4, 10)});
  const op::ClipRows clip{
      .out = in_place,
      .in = in_place,
      .kinds = Blank(rows_, 4),
      .valid = ValidColumn(),
      .counts = {counts.Cols(0, 1), counts.Cols(1, 1), counts.Cols(2, 1), counts.Cols(3, 1)},
      .scale = -0.5,
      .clip_above = typical,
      .zero_above = 0.95F * typical,
      .boundaries = {.sequences = 2, .first_t = -7, .t_step = 3, .interval = 5, .width = 2}};
  EXPECT_TRUE(Gives(clip, [&](int r, int c) {
    return zeroed(r) ? 0 : -x_(r, c) / 2 * std::min(1.0, typical / length(r));
  }));
  EXPECT_TRUE(Holds(counts, [&](int, int kind) {
    return 10 + Sum(rows_, [&](int r) {
             return IsValid(r) &&
                    std::array{length(r) >= typical, zeroed(r), true, on_boundary(r)}[kind];
           });
  }));
}

}  // namespace
}  // namespace jebena
