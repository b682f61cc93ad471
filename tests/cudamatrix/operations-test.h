// Holds every operation equal to a scalar formula in double: on each GPU back end, by its
// decomposition, and on the CPU
// with each instruction set that it has and with one and three threads. Views are unaligned and
// padded, and what surrounds them is NaN, which must neither leak in nor be overwritten.
#pragma once

#include <gtest/gtest.h>
#include <hwy/highway.h>

#include <algorithm>
#include <limits>
#include <list>

#include "base/integers.h"
#include "cudamatrix/cu-matrix.h"
#include "support/devices.h"
#include "support/matrices.h"

namespace jebena {

inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
inline constexpr double kTolerance = 3e-6;

struct Setting {
  std::string device;
  int64_t target;  // On the CPU.
  int threads;
  int rows;
  int cols;
};

template <class Function>
double Sum(int count, Function term) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += term(i);
  return sum;
}

// Eight significant bits.
inline double RoundedToBfloat16(double value) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(fraction, 8)), exponent - 8);
}

inline Matrix RoundedToBfloat16(Matrix matrix) {
  for (float& value : matrix.values()) value = static_cast<float>(RoundedToBfloat16(value));
  return matrix;
}

// Of a result that is rounded once.
inline constexpr double kBfloat16Step = 0x1p-8;

class Operations : public testing::TestWithParam<Setting> {
 protected:
  Operations() { hwy::SetSupportedTargetsForTest(GetParam().target); }

  void SetUp() override {
    if (backend_ == nullptr) GTEST_SKIP() << "there is no " << GetParam().device << " device";
  }

  void TearDown() override {
    for (const auto& [frame, view] : frames_) {
      backend_->Run(op::Fill(view, kNan));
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

  // In bf16: unaligned too, or with rows that start on a boundary of 16 bytes.
  CuSubMatrix PutRounded(const Matrix& values, bool is_aligned = false) {
    const int stride = is_aligned ? RoundUp(values.cols(), 8) : values.cols() + 3;
    Buffer& memory =
        narrow_.emplace_back(*backend_).Reserve(size_t{2} * (values.rows() + 1) * stride);
    const CuSubMatrix view(&memory, is_aligned ? 0 : 1, values.rows(), values.cols(), stride,
                           ElementType::kBfloat16);
    backend_->Run(op::Copy(view, Put(values)));
    return view;
  }

  Matrix Get(const CuSubMatrix& view) {
    if (view.IsPlain()) return Download(*backend_, view);
    const CuSubMatrix wide = Blank(view.rows(), view.cols());
    backend_->Run(op::Copy(wide, view));
    return Download(*backend_, wide);
  }

  template <class Op, class Function>
  testing::AssertionResult Gives(const Op& op, Function element, double tolerance = kTolerance) {
    backend_->Run(op);
    return Holds(op.out, element, tolerance);
  }

  template <class Function>
  testing::AssertionResult Holds(const CuSubMatrix& view, Function element,
                                 double tolerance = kTolerance) {
    return IsNear(Get(view), Tabulate(view.rows(), view.cols(), element), tolerance);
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

  // Every third row is padded.
  static bool IsValid(int row) { return row % 3 != 1; }
  CuSubMatrix ValidColumn() {
    return Put(Matrix(Tabulate(rows_, 1, [](int row, int) { return IsValid(row) ? 1 : 0; })));
  }
  Matrix WithPaddedRows(Matrix matrix, float value) const {
    for (int row = 0; row < rows_; ++row) {
      if (!IsValid(row)) std::fill_n(matrix.Row(row).begin(), matrix.cols(), value);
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
  std::list<GrowingBuffer> narrow_;
};

}  // namespace jebena
