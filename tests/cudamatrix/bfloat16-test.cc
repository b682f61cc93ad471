// The CPU's GEMMs in bfloat16, against sums in double.
#include <bit>

#include "cudamatrix/cpu/bfloat16-gemm.h"
#include "cudamatrix/cpu/cpu-backend.h"
#include "cudamatrix/tdnn-problems.h"

namespace jebena {
namespace {

// Emulated, and native where the processor has it.
std::vector<std::unique_ptr<Backend>> Bfloat16Backends(int threads) {
  std::vector<std::unique_ptr<Backend>> backends;
  for (const Bfloat16Gemm kind : {Bfloat16Gemm::kEmulated, Bfloat16Gemm::kNative}) {
    std::unique_ptr<Backend> backend = MakeCpuBackend(threads, kind);
    if (kind == Bfloat16Gemm::kNative && !backend->Offers(Precision::kBfloat16)) continue;
    backends.push_back(std::move(backend));
  }
  return backends;
}

// A view with padding around it.
CuSubMatrix Inside(CuMatrix& frame, const Matrix& values) {
  frame.Assign(Matrix(Tabulate(values.rows(), values.cols() + 3, [&](int row, int col) {
    return col == 0 || col > values.cols() ? kNan : values(row, col - 1);
  })));
  return frame.view().Cols(1, values.cols());
}

void ExpectRoundedGemm(Backend& backend, int rows, int cols, int inner, Transpose transpose,
                       WriteMode mode) {
  Random random(3);
  const auto turned = [&](const Matrix& m, Transpose which) {
    if (transpose != which) return m;
    return Matrix(Tabulate(m.cols(), m.rows(), [&](int r, int c) { return m(c, r); }));
  };
  const Matrix left = RandomMatrix(random, rows, inner);
  const Matrix right = RandomMatrix(random, inner, cols);
  const bool adds = mode == WriteMode::kAccumulate;
  const Matrix before(
      Tabulate(rows, cols, [&](int, int) { return adds ? random.Gaussian() : kNan; }));
  std::array frames = {CuMatrix(backend), CuMatrix(backend), CuMatrix(backend)};
  const op::Gemm op{Inside(frames[0], before),
                    Inside(frames[1], turned(left, Transpose::kLeft)),
                    Inside(frames[2], turned(right, Transpose::kRight)),
                    transpose,
                    0.3F,
                    mode,
                    Precision::kBfloat16};
  backend.Run(op);
  const DoubleMatrix expected = Tabulate(rows, cols, [&](int r, int c) {
    const auto term = [&](int k) {
      return RoundedToBfloat16(left(r, k)) * RoundedToBfloat16(right(k, c));
    };
    return op.scale * Sum(inner, term) + (adds ? before(r, c) : 0);
  });
  EXPECT_TRUE(IsNear(Download(backend, op.out), expected, kTolerance))
      << rows << " x " << cols << " over " << inner;
}

TEST(Bfloat16, GemmsAreThoseOfTheRoundedOperands) {
  for (const auto& backend : Bfloat16Backends(3)) {
    // Of 33 rows or columns, the last thread gets one.
    for (const auto& [rows, cols, inner] : {std::array{1, 1, 1},
                                            {1, 9, 5},
                                            {9, 1, 5},
                                            {9, 5, 1},
                                            {130, 50, 91},
                                            {50, 130, 91},
                                            {33, 32, 768},
                                            {32, 33, 768}}) {
      for (const Transpose transpose : {Transpose::kNeither, Transpose::kLeft, Transpose::kRight}) {
        for (const WriteMode mode : {WriteMode::kOverwrite, WriteMode::kAccumulate}) {
          ExpectRoundedGemm(*backend, rows, cols, inner, transpose, mode);
        }
      }
    }
  }
}

TEST(Bfloat16, TiesGoToEvenAndNanStaysUnlessPrecisionIsFull) {
  constexpr float kHalfStep = 1.0F / 256;
  const Vector values = {1 + kHalfStep, 1 + 3 * kHalfStep, -2 + kHalfStep,
                         std::bit_cast<float>(0x7fffffffU), std::bit_cast<float>(0x7f800001U)};
  for (const auto& backend : Bfloat16Backends(1)) {
    std::array frames = {CuMatrix(*backend), CuMatrix(*backend), CuMatrix(*backend)};
    op::Gemm op{frames[0].Resize(5, 1), Inside(frames[1], {5, 1, values}),
                Inside(frames[2], {1, 1, Vector{1}})};
    op.precision = Precision::kBfloat16;
    backend->Run(op);
    const Matrix found = Download(*backend, op.out);
    EXPECT_EQ(found(0, 0), 1);
    EXPECT_EQ(found(1, 0), 1 + 4 * kHalfStep);
    EXPECT_EQ(found(2, 0), -2);
    EXPECT_TRUE(std::isnan(found(3, 0)) && std::isnan(found(4, 0)));
    op.precision = Precision::kFloat;
    backend->Run(op);
    EXPECT_EQ(Download(*backend, op.out)(0, 0), values[0]);
  }
}

// The result, the derivative and the gradient.
std::array<Matrix, 3> ThreeGemms(Backend& backend, const TdnnProblem& s,
                                 Precision precision = Precision::kBfloat16) {
  std::list<CuMatrix> frames;
  const auto put = [&](const Matrix& values) {
    return Inside(frames.emplace_back(backend), values);
  };
  const auto zeros = [&](const Matrix& like) { return put({like.rows(), like.cols()}); };
  const std::array out = {zeros(s.y), zeros(s.source), zeros(s.weights)};
  const std::vector<CuTile> x = TilesOf(s.reads, put(s.source), WriteMode::kOverwrite);
  const std::vector<CuTile> x_deriv = TilesOf(s.reads, out[1], WriteMode::kAccumulate);
  backend.Run(
      op::TdnnGemm{.out = out[0], .x = x, .weights = put(s.weights), .precision = precision});
  backend.Run(op::TdnnGemmBackward{x_deriv, put(s.y), put(s.weights), precision});
  backend.Run(op::TdnnGemmGradient{out[2], put(s.y), x, precision});
  return {Download(backend, out[0]), Download(backend, out[1]), Download(backend, out[2])};
}

// Winograd's algorithm rounds the transformed operands, so only single taps have an exact answer.
void ExpectRoundedGemms(const TdnnProblem& s) {
  constexpr double kWinogradTolerance = 0.02;
  const auto rounded = [](const Matrix& m) {
    return Matrix(
        Tabulate(m.rows(), m.cols(), [&](int r, int c) { return RoundedToBfloat16(m(r, c)); }));
  };
  TdnnProblem of_rounded = s;
  for (Matrix* m : {&of_rounded.source, &of_rounded.weights, &of_rounded.y}) *m = rounded(*m);
  const std::array expected = ThreeGemms(*MakeCpuBackend(1), of_rounded, Precision::kFloat);
  const double tolerance = Size(s.reads) == 1 ? kTolerance : kWinogradTolerance;
  const std::array emulated = ThreeGemms(*Bfloat16Backends(1).front(), s);
  for (const auto& backend : Bfloat16Backends(3)) {
    const std::array found = ThreeGemms(*backend, s);
    for (int i = 0; i < Size(found); ++i) {
      EXPECT_TRUE(IsNear(found[i], expected[i], tolerance)) << "product " << i;
      if (!cpu::HasAmx()) {
        EXPECT_TRUE(IsNear(found[i], emulated[i], kTolerance)) << "product " << i;
      }
    }
  }
}

TEST(Bfloat16, TdnnGemmsRoundTheirOperandsWithEveryInstructionSet) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Random random(5);
    for (const TdnnProblem& s : Problems(random, 101, 300)) ExpectRoundedGemms(s);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace jebena
