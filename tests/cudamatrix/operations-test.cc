#include "cudamatrix/operations-test.h"

#include <cstring>

namespace jebena {
namespace {

std::vector<Setting> Settings() {
  std::vector<Setting> settings;
  const auto add = [&](const std::string& device, int64_t target) {
    settings.insert(
        settings.end(),
        {{device, target, 1, 1, 1}, {device, target, 1, 10, 39}, {device, target, 3, 302, 171}});
  };
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) add("cpu", target);
  for (const std::string_view family : kGpuFamilies) add(std::string(family), 0);
  add("decomposed", 0);
  return settings;
}

std::string NameOf(const Setting& setting) {
  return setting.device == "cpu" ? hwy::TargetName(setting.target) : setting.device;
}

INSTANTIATE_TEST_SUITE_P(EveryDevice, Operations, testing::ValuesIn(Settings()),
                         [](const auto& test) {
                           return fmt::format("{}_{}x{}", NameOf(test.param), test.param.rows,
                                              test.param.cols);
                         });

TEST_P(Operations, RunWhereTheyWereAskedTo) {
  EXPECT_NE(strcasestr(backend_->Description().c_str(), NameOf(GetParam()).c_str()), nullptr);
}

TEST_P(Operations, FillCopyAddAndBroadcast) {
  EXPECT_TRUE(Gives(op::Fill(Blank(rows_, cols_), 3), [](int, int) { return 3; }));
  EXPECT_TRUE(Gives(op::Increase(Put(x_), 3), [&](int r, int c) { return x_(r, c) + 3; }));
  EXPECT_TRUE(Gives(op::Copy(Blank(rows_, cols_), Put(x_), -2),
                    [&](int r, int c) { return -2 * x_(r, c); }));
  EXPECT_TRUE(Gives(op::Add(Put(g_), Put(x_), 0.5),
                    [&](int r, int c) { return g_(r, c) + 0.5 * x_(r, c); }));
  EXPECT_TRUE(Gives(op::Fill(Blank(rows_, cols_), Put(vector_)),
                    [&](int, int c) { return vector_(0, c); }));
}

// Blocks of one matrix, which overlap at random, against the same copies one by one.
TEST_P(Operations, ARunOfCopiesGivesWhatEachWouldInTurn) {
  for (int round = 0; round < 6; ++round) {
    const CuSubMatrix all = Put(x_);
    DoubleMatrix expected(x_);
    std::vector<op::ScaledCopy> copies;
    while (copies.size() < 8) {
      const int rows = random_.Integer(1, CeilDivide(rows_, 2));
      const int cols = random_.Integer(1, CeilDivide(cols_, 2));
      const auto place = [&] {
        return std::pair(random_.Integer(0, rows_ - rows), random_.Integer(0, cols_ - cols));
      };
      const auto [top, left] = place();
      const auto [from_top, from_left] = place();
      const bool is_constant = std::abs(top - from_top) < rows && std::abs(left - from_left) < cols;
      const op::ScaledCopy& copy = copies.emplace_back(
          op::ScaledCopy{all.Rows(top, rows).Cols(left, cols),
                         is_constant ? Operand(3) : all.Rows(from_top, rows).Cols(from_left, cols),
                         random_.Chance(0.5) ? WriteMode::kOverwrite : WriteMode::kAccumulate,
                         random_.Chance(0.5) ? 1 : 0.5F});
      for (int i = 0; i < rows * cols; ++i) {
        double& value = expected(top + i / cols, left + i % cols);
        value =
            (copy.mode == WriteMode::kAccumulate ? value : 0) +
            copy.scale * (is_constant ? 3 : expected(from_top + i / cols, from_left + i % cols));
      }
    }
    backend_->Run(op::Copies{copies});
    EXPECT_TRUE(Holds(all, expected)) << round;
  }
}

TEST_P(Operations, Transposes) {
  EXPECT_TRUE(Gives(
      op::Transposed{Blank(cols_, rows_), Put(x_)}, [&](int r, int c) { return x_(c, r); }, 0));
}

TEST_P(Operations, AnEmptyResultIsNoWorkAndAWrongShapeIsCaught) {
  EXPECT_NO_THROW(backend_->Run(op::Copy(Blank(0, cols_), Blank(0, cols_), 2)));
  EXPECT_THROW(backend_->Run(op::Copy(Blank(rows_, cols_ + 1), Put(x_))), std::logic_error);
}

TEST_P(Operations, MultiplyAddRepeatsItsFactors) {
  for (const int rows : {1, std::max(rows_ / 2, 1), rows_}) {
    for (const int cols : {1, BlockDims().back(), cols_}) {
      const Matrix f = RandomMatrix(random_, rows, cols);
      const Matrix o = RandomMatrix(random_, rows, cols);
      const auto product = [&](int r, int c) { return x_(r, c) * f(r % rows, c % cols); };
      const CuSubMatrix in_place = Put(x_);
      EXPECT_TRUE(Gives(op::MultiplyAdd(in_place, in_place, Put(f)), product));
      EXPECT_TRUE(Gives(op::MultiplyAdd(Blank(rows_, cols_), Put(x_), Put(f), Put(o)),
                        [&](int r, int c) { return product(r, c) + o(r % rows, c % cols); }));
    }
  }
}

TEST_P(Operations, ZeroRowsClearsNan) {
  EXPECT_TRUE(Gives(
      op::ZeroRows{Put(WithPaddedRows(x_, kNan)), ValidColumn()},
      [&](int r, int c) { return IsValid(r) ? x_(r, c) : 0; }, 0));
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

TEST_P(Operations, Gemms) {
  const int inner = cols_ / 2 + 1;
  const Matrix a = RandomMatrix(random_, rows_, inner);
  const Matrix b = RandomMatrix(random_, inner, cols_);
  const auto turned = [&](const Matrix& m) {
    return Put(Matrix(Tabulate(m.cols(), m.rows(), [&](int r, int c) { return m(c, r); })));
  };
  const auto product = [&](int r, int c) {
    return Sum(inner, [&](int k) { return double{a(r, k)} * b(k, c); });
  };
  EXPECT_TRUE(Gives(op::Gemm{Blank(rows_, cols_), Put(a), Put(b)}, product));
  EXPECT_TRUE(Gives(op::Gemm{Blank(rows_, cols_), turned(a), Put(b), Transpose::kLeft}, product));
  EXPECT_TRUE(
      Gives(op::Gemm{Put(x_), Put(a), turned(b), Transpose::kRight, -2, WriteMode::kAccumulate},
            [&](int r, int c) { return x_(r, c) - 2 * product(r, c); }));
  // A wide result is split by columns.
  const auto transposed = [&](int r, int c) { return product(c, r); };
  EXPECT_TRUE(
      Gives(op::Gemm{Blank(cols_, rows_), turned(b), Put(a), Transpose::kRight}, transposed));
  EXPECT_TRUE(
      Gives(op::Gemm{Blank(cols_, rows_), Put(b), turned(a), Transpose::kLeft}, transposed));
  const Matrix square = RandomMatrix(random_, cols_, cols_);
  EXPECT_TRUE(
      Gives(op::Affine{Blank(rows_, cols_), Put(x_), Put(square), Put(vector_)}, [&](int r, int c) {
        return vector_(0, c) + Sum(cols_, [&](int i) { return x_(r, i) * square(c, i); });
      }));
}

TEST_P(Operations, BatchedGemmsTakeBlocksOfColumnsAndMayRepeatAMatrix) {
  const int width = BlockDims().back();
  const int blocks = cols_ / width;
  const Matrix w = RandomMatrix(random_, width, cols_);
  const CuSubMatrix out = Blank(rows_, cols_);
  const CuSubMatrix x = Put(x_).ColumnBlocks(blocks);
  const CuSubMatrix weights = Put(w).ColumnBlocks(blocks);
  for (const bool repeats : {false, true}) {
    backend_->Run(op::BatchedGemm{
        {out.ColumnBlocks(blocks), x, repeats ? weights.Batched(blocks, 0) : weights}});
    EXPECT_TRUE(Holds(out, [&](int r, int c) {
      return Sum(width,
                 [&](int k) { return x_(r, c - c % width + k) * w(k, repeats ? c % width : c); });
    }));
  }
  const CuSubMatrix total = Put(Matrix(rows_, width));
  backend_->Run(op::BatchedGemm{
      {total.Batched(blocks, 0), x, weights, Transpose::kNeither, 1, WriteMode::kAccumulate}});
  EXPECT_TRUE(Holds(total, [&](int r, int c) {
    return Sum(cols_, [&](int k) { return x_(r, k) * w(k % width, k - k % width + c); });
  }));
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
  EXPECT_TRUE(Gives(op::SparseGemm{Blank(rows_, cols_), device.Assign(mover), Put(x_)}, product));
  EXPECT_TRUE(Gives(op::SparseGemm{Put(g_), device.view(), Put(x_), WriteMode::kAccumulate},
                    [&](int r, int c) { return g_(r, c) + product(r, c); }));
}

TEST_P(Operations, Reductions) {
  const auto dot = [&](int r, int) {
    return Sum(cols_, [&](int c) { return double{x_(r, c)} * g_(r, c); });
  };
  const CuSubMatrix dots = Blank(rows_, 1);
  EXPECT_TRUE(Gives(op::RowDots(dots, Put(x_), Put(g_)), dot));
  EXPECT_TRUE(Gives(op::RowDots(dots, Put(x_), Put(g_), WriteMode::kAccumulate),
                    [&](int r, int c) { return 2 * dot(r, c); }));

  const Matrix ties(Tabulate(rows_, cols_, [&](int r, int c) { return std::round(g_(r, c)) - 9; }));
  EXPECT_TRUE(Gives(
      op::RowArgmax{Blank(rows_, 1), Put(ties)},
      [&](int r, int) {
        return std::max_element(ties.Row(r).begin(), ties.Row(r).end()) - ties.Row(r).begin();
      },
      0));

  EXPECT_TRUE(Gives(op::AddColumnSums(Put(vector_), Put(x_)), [&](int, int c) {
    return vector_(0, c) + Sum(rows_, [&](int r) { return x_(r, c); });
  }));
  EXPECT_TRUE(Gives(op::AddColumnSums(Put(vector_), Put(x_), Functor::kSquare), [&](int, int c) {
    return vector_(0, c) + Sum(rows_, [&](int r) { return x_(r, c) * x_(r, c); });
  }));
}

}  // namespace
}  // namespace jebena
