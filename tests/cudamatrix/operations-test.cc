// Holds every operation equal to a scalar formula in double: on each GPU back end, and on the CPU
// with each instruction set that it has and with one and three threads. Views are unaligned and
// padded, and what surrounds them is NaN, which must neither leak in nor be overwritten.
#include <gtest/gtest.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <list>

#include "cudamatrix/cu-matrix.h"
#include "support/devices.h"
#include "support/matrices.h"

namespace jebena {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr double kTolerance = 3e-6;

struct Setting {
  std::string device;
  int64_t target;  // On the CPU.
  int threads;
  int rows;
  int cols;
};

std::vector<Setting> Settings() {
  std::vector<Setting> settings;
  const auto add = [&](const std::string& device, int64_t target) {
    settings.insert(
        settings.end(),
        {{device, target, 1, 1, 1}, {device, target, 1, 10, 39}, {device, target, 3, 302, 171}});
  };
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) add("cpu", target);
  for (const std::string_view family : kGpuFamilies) add(std::string(family), 0);
  return settings;
}

std::string NameOf(const Setting& setting) {
  return setting.device == "cpu" ? hwy::TargetName(setting.target) : setting.device;
}

template <class Function>
double Sum(int count, Function term) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += term(i);
  return sum;
}

double Value(Activation function, double x) {
  if (function == Activation::kRectifier) return std::max(x, 0.0);
  return function == Activation::kSigmoid ? 1 / (1 + std::exp(-x)) : std::tanh(x);
}

double Slope(Activation function, double y) {
  if (function == Activation::kRectifier) return y > 0 ? 1 : 0;
  return function == Activation::kSigmoid ? y * (1 - y) : 1 - y * y;
}

constexpr std::array kElementWise = {Activation::kRectifier, Activation::kSigmoid,
                                     Activation::kTanh};

class Operations : public testing::TestWithParam<Setting> {
 protected:
  Operations() { hwy::SetSupportedTargetsForTest(GetParam().target); }

  void SetUp() override {
    if (backend_ == nullptr) GTEST_SKIP() << "there is no " << GetParam().device << " device";
  }

  void TearDown() override {
    for (const auto& [frame, view] : frames_) {
      backend_->Run(op::Fill{view, kNan});
      const Matrix all = Download(*backend_, frame.view());
      EXPECT_TRUE(std::all_of(all.values().begin(), all.values().end(),
                              [](float value) { return std::isnan(value); }));
    }
    hwy::SetSupportedTargetsForTest(0);
  }

  CuSubMatrix Blank(int rows, int cols) {
    auto& [frame, view] = frames_.emplace_back(CuMatrix(*backend_), CuSubMatrix());
    frame.Assign({rows + 2, cols + 4, Vector(size_t{1} * (rows + 2) * (cols + 4), kNan)});
    return view = frame.view().Rows(1, rows).Cols(1, cols);
  }

  CuSubMatrix Put(const Matrix& values) {
    const CuSubMatrix view = Blank(values.rows(), values.cols());
    backend_->Upload(view, values.values());
    return view;
  }

  template <class Op, class Function>
  testing::AssertionResult Gives(const Op& op, Function element, double tolerance = kTolerance) {
    backend_->Run(op);
    return Holds(op.out, element, tolerance);
  }

  template <class Function>
  testing::AssertionResult Holds(const CuSubMatrix& view, Function element,
                                 double tolerance = kTolerance) {
    return IsNear(Download(*backend_, view), Tabulate(view.rows(), view.cols(), element),
                  tolerance);
  }

  SparseMatrix RandomSparse(int rows, int cols) {
    SparseMatrix sparse(cols);
    for (int row = 0; row < rows; ++row) {
      std::vector<SparseElement> elements;
      for (int col = 0; col < cols; ++col) {
        if (random_.Chance(1.5 / cols)) elements.push_back({col, random_.Gaussian()});
      }
      sparse.AppendRow(elements);
    }
    return sparse;
  }

  // Every third row is dead.
  static bool IsLive(int row) { return row % 3 != 1; }
  CuSubMatrix LiveColumn() {
    return Put(Matrix(Tabulate(rows_, 1, [](int row, int) { return IsLive(row) ? 1 : 0; })));
  }
  Matrix WithDeadRows(Matrix matrix, float value) const {
    for (int row = 0; row < rows_; ++row) {
      if (!IsLive(row)) std::fill_n(matrix.Row(row).begin(), matrix.cols(), value);
    }
    return matrix;
  }

  // The whole row, and a third of it.
  [[nodiscard]] std::vector<int> BlockDims() const { return {cols_, std::max(cols_ / 3, 1)}; }

  const int rows_ = GetParam().rows;
  const int cols_ = GetParam().cols;
  Backend* const backend_ = SharedBackend(GetParam().device, GetParam().threads);
  Random random_{7};
  const Matrix x_ = RandomMatrix(random_, rows_, cols_, 2);
  const Matrix g_ = RandomMatrix(random_, rows_, cols_);
  const Matrix vector_ = RandomMatrix(random_, 1, cols_);

 private:
  std::list<std::pair<CuMatrix, CuSubMatrix>> frames_;
};

INSTANTIATE_TEST_SUITE_P(EveryDevice, Operations, testing::ValuesIn(Settings()),
                         [](const auto& test) {
                           return fmt::format("{}_{}x{}", NameOf(test.param), test.param.rows,
                                              test.param.cols);
                         });

TEST_P(Operations, RunWhereTheyWereAskedTo) {
  EXPECT_NE(strcasestr(backend_->Description().c_str(), NameOf(GetParam()).c_str()), nullptr);
}

TEST_P(Operations, FillCopyAddAndBroadcast) {
  EXPECT_TRUE(Gives(op::Fill{Blank(rows_, cols_), 3}, [](int, int) { return 3; }));
  EXPECT_TRUE(Gives(op::Fill{Put(x_), 3, WriteMode::kAccumulate},
                    [&](int r, int c) { return x_(r, c) + 3; }));
  EXPECT_TRUE(Gives(op::Copy{Blank(rows_, cols_), Put(x_), -2},
                    [&](int r, int c) { return -2 * x_(r, c); }));
  EXPECT_TRUE(Gives(op::Add{Put(g_), Put(x_), 0.5},
                    [&](int r, int c) { return g_(r, c) + 0.5 * x_(r, c); }));
  EXPECT_TRUE(Gives(op::Broadcast{Blank(rows_, cols_), Put(vector_)},
                    [&](int, int c) { return vector_(0, c); }));
}

TEST_P(Operations, AnEmptyResultIsNoWorkAndAWrongShapeIsCaught) {
  EXPECT_NO_THROW(backend_->Run(op::Copy{Blank(0, cols_), Blank(0, cols_), 2}));
  EXPECT_THROW(backend_->Run(op::Copy{Blank(rows_, cols_ + 1), Put(x_)}), std::logic_error);
}

TEST_P(Operations, MultiplyAddRepeatsItsFactors) {
  for (const int rows : {1, std::max(rows_ / 2, 1), rows_}) {
    for (const int cols : {1, BlockDims().back(), cols_}) {
      const Matrix f = RandomMatrix(random_, rows, cols);
      const Matrix o = RandomMatrix(random_, rows, cols);
      const auto product = [&](int r, int c) { return x_(r, c) * f(r % rows, c % cols); };
      const CuSubMatrix in_place = Put(x_);
      EXPECT_TRUE(Gives(op::MultiplyAdd{in_place, in_place, Put(f)}, product));
      EXPECT_TRUE(Gives(op::MultiplyAdd{Blank(rows_, cols_), Put(x_), Put(f), Put(o)},
                        [&](int r, int c) { return product(r, c) + o(r % rows, c % cols); }));
    }
  }
}

TEST_P(Operations, ZeroRowsClearsNan) {
  EXPECT_TRUE(Gives(
      op::ZeroRows{Put(WithDeadRows(x_, kNan)), LiveColumn()},
      [&](int r, int c) { return IsLive(r) ? x_(r, c) : 0; }, 0));
}

TEST_P(Operations, RandomMaskFollowsThePhiloxStream) {
  Random stream(99);
  const auto next = [&](int, int) {
    const float u = stream.Uniform();
    return u > 0.3F ? 0.5F + 2 * u : 0;
  };
  EXPECT_TRUE(Gives(op::RandomMask{Blank(rows_, cols_), 99, 0.3F, 0.5F, 2}, next, 0));
}

TEST_P(Operations, PackedTriangles) {
  const Matrix square = RandomMatrix(random_, cols_, cols_);
  const CuSubMatrix packed = Put({1, cols_ * (cols_ + 1) / 2, Vector(cols_ * (cols_ + 1) / 2, 1)});
  Vector lower;
  for (int r = 0; r < cols_; ++r) {
    for (int c = 0; c <= r; ++c) lower.push_back(square(r, c) + 1);
  }
  EXPECT_TRUE(
      Gives(op::AddLowerTriangle{packed, Put(square)}, [&](int, int i) { return lower[i]; }));
  EXPECT_TRUE(Gives(op::Unpack{Blank(cols_, cols_), packed},
                    [&](int r, int c) { return c <= r ? square(r, c) + 1 : 0; }));
}

TEST_P(Operations, Products) {
  const int inner = cols_ / 2 + 1;
  const Matrix a = RandomMatrix(random_, rows_, inner);
  const Matrix b = RandomMatrix(random_, inner, cols_);
  const auto turned = [&](const Matrix& m) {
    return Put(Matrix(Tabulate(m.cols(), m.rows(), [&](int r, int c) { return m(c, r); })));
  };
  const auto product = [&](int r, int c) {
    return Sum(inner, [&](int k) { return double{a(r, k)} * b(k, c); });
  };
  EXPECT_TRUE(Gives(op::Product{Blank(rows_, cols_), Put(a), Put(b)}, product));
  EXPECT_TRUE(
      Gives(op::Product{Blank(rows_, cols_), turned(a), Put(b), Transpose::kLeft}, product));
  EXPECT_TRUE(
      Gives(op::Product{Put(x_), Put(a), turned(b), Transpose::kRight, -2, WriteMode::kAccumulate},
            [&](int r, int c) { return x_(r, c) - 2 * product(r, c); }));
  // A wide result is shared out by columns.
  const auto transposed = [&](int r, int c) { return product(c, r); };
  EXPECT_TRUE(
      Gives(op::Product{Blank(cols_, rows_), turned(b), Put(a), Transpose::kRight}, transposed));
  EXPECT_TRUE(
      Gives(op::Product{Blank(cols_, rows_), Put(b), turned(a), Transpose::kLeft}, transposed));
}

TEST_P(Operations, SparseOperands) {
  CuSparseMatrix device(*backend_);
  const SparseMatrix labels = RandomSparse(rows_, cols_);
  const Matrix dense = labels.ToDense();
  EXPECT_TRUE(Gives(op::Densify{Blank(rows_, cols_), device.Assign(labels)}, dense, 0));
  EXPECT_TRUE(Gives(op::SparseRowDots{Blank(rows_, 1), device.view(), Put(x_)}, [&](int r, int) {
    return Sum(cols_, [&](int c) { return dense(r, c) * x_(r, c); });
  }));

  const SparseMatrix mover = RandomSparse(rows_, rows_);
  const Matrix weights = mover.ToDense();
  const auto product = [&](int r, int c) {
    return Sum(rows_, [&](int k) { return weights(r, k) * x_(k, c); });
  };
  EXPECT_TRUE(
      Gives(op::SparseProduct{Blank(rows_, cols_), device.Assign(mover), Put(x_)}, product));
  EXPECT_TRUE(Gives(op::SparseProduct{Put(g_), device.view(), Put(x_), WriteMode::kAccumulate},
                    [&](int r, int c) { return g_(r, c) + product(r, c); }));
}

TEST_P(Operations, Reductions) {
  const auto dot = [&](int r, int) {
    return Sum(cols_, [&](int c) { return double{x_(r, c)} * g_(r, c); });
  };
  const CuSubMatrix dots = Blank(rows_, 1);
  EXPECT_TRUE(Gives(op::RowDots{dots, Put(x_), Put(g_)}, dot));
  EXPECT_TRUE(Gives(op::RowDots{dots, Put(x_), Put(g_), WriteMode::kAccumulate},
                    [&](int r, int c) { return 2 * dot(r, c); }));

  const Matrix ties(Tabulate(rows_, cols_, [&](int r, int c) { return std::round(g_(r, c)) - 9; }));
  EXPECT_TRUE(Gives(
      op::RowArgmax{Blank(rows_, 1), Put(ties)},
      [&](int r, int) {
        return std::max_element(ties.Row(r).begin(), ties.Row(r).end()) - ties.Row(r).begin();
      },
      0));

  EXPECT_TRUE(Gives(op::AddColumnSums{Put(vector_), Put(x_)}, [&](int, int c) {
    return vector_(0, c) + Sum(rows_, [&](int r) { return x_(r, c); });
  }));
  EXPECT_TRUE(Gives(op::AddColumnSums{Put(vector_), Put(x_), op::AddColumnSums::Of::kSquares},
                    [&](int, int c) {
                      return vector_(0, c) + Sum(rows_, [&](int r) { return x_(r, c) * x_(r, c); });
                    }));
}

TEST_P(Operations, ElementWiseActivations) {
  EXPECT_TRUE(Gives(op::Exp{Blank(rows_, cols_), Put(g_)},
                    [&](int r, int c) { return std::exp(double{g_(r, c)}); }));
  for (const Activation function : kElementWise) {
    const CuSubMatrix y_view = Put(x_);
    EXPECT_TRUE(Gives(op::Activate{function, y_view, y_view},
                      [&](int r, int c) { return Value(function, x_(r, c)); }));
    const Matrix y = Download(*backend_, y_view);
    const auto deriv = [&](int r, int c) { return g_(r, c) * Slope(function, y(r, c)); };
    EXPECT_TRUE(Gives(op::ActivateBackward{function, Blank(rows_, cols_), y_view, Put(g_)}, deriv));
    EXPECT_TRUE(
        Gives(op::ActivateBackward{function, Blank(rows_, cols_), y_view, Put(g_), Put(vector_)},
              [&](int r, int c) {
                const double push = function == Activation::kRectifier ? 1
                                    : function == Activation::kSigmoid ? 1 - 2 * y(r, c)
                                                                       : -y(r, c);
                return deriv(r, c) + vector_(0, c) * push;
              }));
  }
}

TEST_P(Operations, ActivationSumsLeaveOutDeadRows) {
  for (const Activation function : kElementWise) {
    for (const bool masked : {false, true}) {
      const auto counts = [&](int r) { return !masked || IsLive(r); };
      const op::AddActivationSums sums{function, Put(vector_), Put(vector_),
                                       Put(masked ? WithDeadRows(g_, kNan) : g_),
                                       masked ? LiveColumn() : CuSubMatrix()};
      EXPECT_TRUE(Gives(sums, [&](int, int c) {
        return vector_(0, c) + Sum(rows_, [&](int r) { return counts(r) ? g_(r, c) : 0; });
      }));
      EXPECT_TRUE(Holds(sums.slopes, [&](int, int c) {
        return vector_(0, c) +
               Sum(rows_, [&](int r) { return counts(r) ? Slope(function, g_(r, c)) : 0; });
      }));
    }
  }
}

TEST_P(Operations, Softmaxes) {
  const Matrix x(Tabulate(rows_, cols_, [&](int r, int c) { return x_(r, c) + 500; }));
  const DoubleMatrix log_sums = Tabulate(rows_, 1, [&](int r, int) {
    return std::log(Sum(cols_, [&](int c) { return std::exp(double{x(r, c)}); }));
  });
  const auto log_y = [&](int r, int c) { return x(r, c) - log_sums(r, 0); };
  const auto y = [&](int r, int c) { return std::exp(log_y(r, c)); };
  const DoubleMatrix sums = Tabulate(rows_, 2, [&](int r, int weighted) {
    return Sum(cols_, [&](int c) { return g_(r, c) * (weighted ? y(r, c) : 1); });
  });

  const CuSubMatrix out = Blank(rows_, cols_);
  EXPECT_TRUE(Gives(op::Activate{Activation::kSoftmax, out, Put(x)}, y));
  EXPECT_TRUE(Gives(op::ActivateBackward{Activation::kSoftmax, Blank(rows_, cols_), out, Put(g_)},
                    [&](int r, int c) { return y(r, c) * (g_(r, c) - sums(r, 1)); }));
  EXPECT_TRUE(Gives(op::Activate{Activation::kLogSoftmax, out, Put(x)}, log_y));
  EXPECT_TRUE(
      Gives(op::ActivateBackward{Activation::kLogSoftmax, Blank(rows_, cols_), out, Put(g_)},
            [&](int r, int c) { return g_(r, c) - y(r, c) * sums(r, 0); }));
}

TEST_P(Operations, ActivationsSaturateAndPassNanOn) {
  const auto applied = [&](Activation function, float x) {
    const CuSubMatrix row = Put({1, cols_, Vector(cols_, x)});
    backend_->Run(op::Activate{function, row, row});
    return Download(*backend_, row)(0, 0);
  };
  for (const Activation function : kElementWise) {
    EXPECT_EQ(applied(function, 1e30F), Value(function, 1e30F));
    EXPECT_EQ(applied(function, -1e30F), Value(function, -1e30F));
    EXPECT_TRUE(std::isnan(applied(function, kNan)));
  }
  EXPECT_TRUE(std::isnan(applied(Activation::kSoftmax, kNan)));
  EXPECT_TRUE(std::isnan(applied(Activation::kLogSoftmax, kNan)));

  const CuSubMatrix extremes = Put({1, 2, {-1e30F, 1e30F}});
  const CuSubMatrix out = Blank(1, 2);
  backend_->Run(op::Activate{Activation::kSoftmax, out, extremes});
  EXPECT_EQ(Download(*backend_, out), Matrix(1, 2, {1e-20F, 1}));
  backend_->Run(op::Exp{out, extremes});
  EXPECT_EQ(Download(*backend_, out), Matrix(1, 2, {0, std::numeric_limits<float>::infinity()}));
}

TEST_P(Operations, SelfRepairAveragesOverBlocks) {
  op::SelfRepair repair{.out = Blank(1, 6),
                        .repaired = Put({1, 1, {10}}),
                        .slopes = Put({1, 6, {0, 0, 100, 8, 50, 96}}),
                        .count = Put({1, 1, {100}}),
                        .block_dim = 3,
                        .lower = 0.05F,
                        .upper = 0.95F,
                        .scale = 2};
  EXPECT_TRUE(Gives(repair, Matrix(1, 6, {2, 0, -2, 2, 0, -2}), 0));
  EXPECT_EQ(DownloadSum(*backend_, repair.repaired), 12);
  repair.count = Put({1, 1, {0}});
  EXPECT_TRUE(Gives(repair, Matrix(1, 6), 0));
}

TEST_P(Operations, Normalize) {
  constexpr double kTarget = 0.5;
  // Near zero the derivative is the difference of two huge terms.
  const Matrix x(
      Tabulate(rows_, cols_, [&](int r, int c) { return x_(r, c) + std::copysign(1, x_(r, c)); }));
  for (const int block : BlockDims()) {
    for (const int extra : {0, 1}) {
      const int wide = block + extra;
      const Matrix g = RandomMatrix(random_, rows_, cols_ / block * wide);
      const DoubleMatrix rms = Tabulate(rows_, cols_ / block, [&](int r, int b) {
        return std::sqrt(Sum(block, [&](int i) { return std::pow(x(r, b * block + i), 2); }) /
                         block);
      });
      const DoubleMatrix dots = Tabulate(rows_, cols_ / block, [&](int r, int b) {
        return Sum(block, [&](int i) { return g(r, b * wide + i) * x(r, b * block + i); });
      });
      EXPECT_TRUE(
          Gives(op::Normalize{Blank(rows_, g.cols()), Put(x), block, kTarget}, [&](int r, int c) {
            const double size = rms(r, c / wide);
            return c % wide == block ? std::log(size)
                                     : kTarget * x(r, c / wide * block + c % wide) / size;
          }));
      EXPECT_TRUE(Gives(op::NormalizeBackward{Blank(rows_, cols_), Put(x), Put(g), block, kTarget},
                        [&](int r, int c) {
                          const int b = c / block;
                          const double size = rms(r, b);
                          const double along =
                              (extra ? g(r, b * wide + block) : 0) - kTarget * dots(r, b) / size;
                          return kTarget * g(r, b * wide + c % block) / size +
                                 x(r, c) * along / (block * size * size);
                        }));
    }
  }
}

TEST_P(Operations, BatchNormCountsOnlyLiveRows) {
  const Matrix x = WithDeadRows(x_, 0);
  const Matrix g = WithDeadRows(g_, 0);
  const int live = rows_ - (rows_ + 1) / 3;
  for (const int block : BlockDims()) {
    const op::BatchNormShape shape{block, live, 0.01F, 2};
    const int blocks = cols_ / block;
    const auto mean_of = [&](auto element) {
      return Tabulate(1, block, [&](int, int c) {
        return Sum(rows_ * blocks,
                   [&](int i) { return element(i / blocks, i % blocks * block + c); }) /
               (live * blocks);
      });
    };
    const DoubleMatrix mean = mean_of(x);
    const DoubleMatrix square = mean_of([&](int r, int c) { return double{x(r, c)} * x(r, c); });
    const auto scale = [&](int c) {
      return 2 / std::sqrt(square(0, c % block) - std::pow(mean(0, c % block), 2) + 0.01);
    };
    const auto y = [&](int r, int c) { return (x(r, c) - mean(0, c % block)) * scale(c); };
    const op::BatchNorm forward{Blank(rows_, cols_),
                                Put(x),
                                Blank(op::BatchNormShape::kMemoRows, cols_),
                                Put(Matrix(1, block)),
                                Put(Matrix(1, block)),
                                shape};
    EXPECT_TRUE(Gives(forward, y));
    EXPECT_TRUE(Holds(forward.sums, [&](int, int c) { return mean(0, c) * live * blocks; }));
    EXPECT_TRUE(Holds(forward.squares, [&](int, int c) { return square(0, c) * live * blocks; }));

    const DoubleMatrix g_mean = mean_of(g);
    const DoubleMatrix gy_mean = mean_of([&](int r, int c) { return g(r, c) * y(r, c); });
    EXPECT_TRUE(Gives(
        op::BatchNormBackward{Blank(rows_, cols_), Put(x), Put(g), forward.memo, shape},
        [&](int r, int c) {
          return scale(c) * (g(r, c) - g_mean(0, c % block) - y(r, c) * gy_mean(0, c % block) / 4);
        }));
  }
}

}  // namespace
}  // namespace jebena
