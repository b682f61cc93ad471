// Holds each of NVIDIA's faster ways equal to the shared implementation, on matrices that are
// aligned and large enough to take it.
#include <gtest/gtest.h>

#include <algorithm>
#include <list>

#include "cudamatrix/capture-scope.h"
#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-rand.h"
#include "support/devices.h"
#include "support/matrices.h"

namespace jebena {
namespace {

constexpr int kRows = 520;
constexpr int kCols = 256;

class VendorPaths : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (SharedBackend(GetParam()) == nullptr) GTEST_SKIP() << "there is no CUDA device";
    Open({});
  }

  void Open(const CudaOptions& options) {
    matrices_.clear();
    gpu_ = OpenDevice({.device = GetParam(), .cuda = options, .checks_first_use = false}).backend;
  }

  CuSubMatrix Put(const Matrix& values) { return matrices_.emplace_back(*gpu_).Assign(values); }
  CuSubMatrix Blank(int rows = kRows, int cols = kCols) {
    return matrices_.emplace_back(*gpu_).Resize(rows, cols);
  }
  Matrix Get(const CuSubMatrix& view) { return Download(*gpu_, view); }

  std::unique_ptr<Backend> gpu_;
  Random random_{5};
  const Matrix x_ = RandomMatrix(random_, kRows, kCols);
  const Matrix weights_ = RandomMatrix(random_, kCols, kCols, 1.0F / 16);
  const Matrix bias_ = RandomMatrix(random_, 1, kCols);

 private:
  std::list<CuMatrix> matrices_;
};

INSTANTIATE_TEST_SUITE_P(Nvidia, VendorPaths, testing::Values("cuda"),
                         [](const auto& test) { return test.param; });

TEST_P(VendorPaths, EpiloguesEqualTheirDecompositionAtEveryAlignment) {
  for (const int first : {0, 1, 2, 4, 16}) {
    const auto part = [&](const CuSubMatrix& whole) { return whole.Cols(first, kCols - 32); };
    const op::Affine affine{part(Blank()), part(Put(x_)), part(Put(weights_).Rows(0, kCols - 32)),
                            part(Put(bias_))};
    const op::Gemm more{affine.out,        affine.left, affine.right,
                        Transpose::kRight, -0.5,        WriteMode::kAccumulate};
    const op::Map relu{Functor::kRelu, affine.out, {affine.out}};
    for (const std::vector<op::Primitive>& rest :
         std::vector<std::vector<op::Primitive>>{{}, {relu}, {more, relu}, {relu, more}}) {
      affine.Decompose(*gpu_);
      for (const op::Primitive& operation : rest) gpu_->Run(operation);
      const Matrix expected = Get(affine.out);
      gpu_->Run(op::Fill(affine.out, std::nanf("")));
      const CaptureScope capture(*gpu_);
      gpu_->Run(affine);
      for (const op::Primitive& operation : rest) gpu_->Run(operation);
      EXPECT_TRUE(IsNear(Get(affine.out), expected, 3e-6)) << first << ", " << rest.size();
    }
  }
}

TEST_P(VendorPaths, AnAddendEqualsItsCopyInEitherType) {
  GrowingBuffer memory(*gpu_);
  const CuSubMatrix narrow = memory.AsMatrix(4 * kRows, kCols, ElementType::kBfloat16);
  for (const auto& [all, tolerance] : {std::pair(Blank(4 * kRows), 3e-6), {narrow, 0x1p-7}}) {
    const auto put = [&, &all = all](int place, const Matrix& values) {
      const CuSubMatrix view = all.Rows(place * kRows, values.rows());
      gpu_->Run(op::Copy(view, Put(values)));
      return view;
    };
    const op::GemmWithAddend gemm{{put(0, x_), put(1, x_), put(2, weights_)}, put(3, x_), 0.75};
    const auto result = [&] {
      const CuSubMatrix wide = Blank();
      gpu_->Run(op::Copy(wide, gemm.gemm.out));
      gpu_->Run(op::Fill(gemm.gemm.out, std::nanf("")));
      return Get(wide);
    };
    gemm.Decompose(*gpu_);
    const Matrix expected = result();
    gpu_->Run(gemm);
    EXPECT_TRUE(IsNear(result(), expected, tolerance));
  }
}

TEST_P(VendorPaths, ABiasMayLieAnywhereBesideAlignedMatrices) {
  const CuSubMatrix biases = Put(RandomMatrix(random_, 1, 2 * kCols));
  for (const int first : {1, 2, 3, 4}) {
    const op::Affine affine{Blank(), Put(x_), Put(weights_), biases.Cols(first, kCols)};
    affine.Decompose(*gpu_);
    const Matrix expected = Get(affine.out);
    gpu_->Run(op::Fill(affine.out));
    gpu_->Run(affine);
    EXPECT_TRUE(IsNear(Get(affine.out), expected, 3e-6)) << first;
  }
}

TEST_P(VendorPaths, NanSurvivesAReluAfterAGemm) {
  Matrix x = x_;
  x(3, 5) = std::nanf("");
  const op::Affine affine{Blank(), Put(x), Put(weights_), Put(bias_)};
  const CaptureScope capture(*gpu_);
  gpu_->Run(affine);
  gpu_->Run(op::Map{Functor::kRelu, affine.out, {affine.out}});
  const Matrix y = Get(affine.out);
  EXPECT_TRUE(std::ranges::all_of(y.Row(3), [](float value) { return std::isnan(value); }));
}

TEST_P(VendorPaths, LowerPrecisionsRoundOnlyWhenAsked) {
  op::Affine affine{Blank(), Put(x_), Put(weights_), Put(bias_)};
  affine.Decompose(*gpu_);
  const Matrix exact = Get(affine.out);
  for (const auto& [precision, tolerance] : {std::pair(Precision::kTf32, 2e-3),
                                             {Precision::kHalf, 2e-3},
                                             {Precision::kBfloat16, 2e-2}}) {
    if (!gpu_->Offers(precision)) continue;
    affine.precision = precision;
    gpu_->Run(affine);
    EXPECT_TRUE(IsNear(Get(affine.out), exact, tolerance));
    affine.Decompose(*gpu_);
    EXPECT_TRUE(IsNear(Get(affine.out), exact, tolerance));
    EXPECT_FALSE(IsNear(Get(affine.out), exact, 1e-5));
    affine.precision = Precision::kFloat;
    affine.Decompose(*gpu_);
    EXPECT_EQ(Get(affine.out), exact);
  }
}

TEST_P(VendorPaths, CurandEqualsThePhiloxKernel) {
  const CuSubMatrix out = Blank(1031, 257);  // An odd count, past the first carry of the counter.
  for (const uint64_t seed : {DeriveSeed(1, 1), DeriveSeed(1, 1), DeriveSeed(1, 2)}) {
    op::RandomUniform{out, seed}.Decompose(*gpu_);
    const Matrix expected = Get(out);
    gpu_->Run(op::Fill(out));
    CuRand(*gpu_, seed).Uniform(out);
    EXPECT_TRUE(IsNear(Get(out), expected, 0));
  }
}

// Seeds and scales change, kernels come and go, and memory is freed and taken meanwhile.
TEST_P(VendorPaths, GraphsEqualSingleLaunches) {
  const auto run = [&](const CudaOptions& options) {
    Open(options);
    const CuSubMatrix x = Put(x_.Block(0, 24, 0, kCols));
    const CuSubMatrix weights = Put(weights_);
    const CuSubMatrix y = Blank(24);
    const CuSubMatrix total = Put(Matrix(24, kCols));
    Random coins(1);
    for (uint64_t round = 0; round < 40; ++round) {
      const CaptureScope capture(*gpu_);
      CuMatrix mask(*gpu_);
      gpu_->Run(op::Gemm{y, x, weights});
      if (coins.Chance(0.5)) gpu_->Run(op::Map{Functor::kTanh, y, {y}});
      gpu_->Run(op::Dropout{y, y, mask.Resize(24, kCols), 0.25, round});
      if (coins.Chance(0.5)) gpu_->Run(op::AddColumnSums(total.Row(0), y));
      if (coins.Chance(0.1)) gpu_->Upload(x.Row(1), x_.Row(static_cast<int>(round)));
      if (coins.Chance(0.2)) gpu_->Run(op::Gemm{total, y, weights, Transpose::kRight});
      gpu_->Run(op::Add(total, y, coins.Uniform()));
    }
    return Get(total);
  };
  const Matrix expected = run({.graphs = false});
  EXPECT_TRUE(IsNear(run({.graphs = true}), expected, 0));
}

// cuBLAS has other kernels for each shape and precision, and some take several nodes. The shapes
// are a TDNN-F's: a layer, and a gradient whose long sums are split.
TEST_P(VendorPaths, NodesAreSwitchedOffBesideEveryKindOfGemm) {
  constexpr int kFrames = 1024;
  constexpr int kWide = 1536;
  constexpr int kNarrow = 160;
  const Matrix inputs = RandomMatrix(random_, kFrames, kWide);
  const Matrix layer = RandomMatrix(random_, kNarrow, kWide, 1.0F / 40);
  const auto run = [&](const CudaOptions& options, Precision precision) {
    Open(options);
    const op::Affine affine{Blank(kFrames, kNarrow), Put(inputs), Put(layer),
                            Put(bias_).Cols(0, kNarrow), precision};
    const op::Gemm gradient{
        Put(Matrix(kNarrow, kWide)), affine.out, affine.left, Transpose::kLeft, 1,
        WriteMode::kAccumulate,      precision};
    const CuSubMatrix after_layer = affine.out.Rows(0, 8);
    const CuSubMatrix after_gradient = gradient.out.Row(0);
    for (const int wanted : {7, 0, 5, 2}) {  // A bit for each kernel.
      const CaptureScope capture(*gpu_);
      if ((wanted & 1) != 0) gpu_->Run(op::Copy(affine.bias, affine.bias, 2));
      gpu_->Run(affine);
      if ((wanted & 2) != 0) gpu_->Run(op::Map{Functor::kTanh, after_layer, {after_layer}});
      gpu_->Run(gradient);
      if ((wanted & 4) != 0) gpu_->Run(op::Copy(after_gradient, after_gradient, -1));
      gpu_->Run(gradient);
      gpu_->Run(op::Increase(after_gradient, 1));
    }
    return Get(gradient.out);
  };
  for (const Precision precision :
       {Precision::kFloat, Precision::kTf32, Precision::kHalf, Precision::kBfloat16}) {
    if (!gpu_->Offers(precision)) continue;
    const Matrix expected = run({.graphs = false}, precision);
    EXPECT_TRUE(run({.graphs = true}, precision) == expected) << static_cast<int>(precision);
  }
}

TEST_P(VendorPaths, UploadsLargerThanTheirStagingAreaArriveWhole) {
  for (const auto& [rows, cols] : {std::pair(5000, 1001), {2, 2'500'000}}) {
    const Matrix values(Tabulate(rows, cols, [](int r, int c) { return 7 * r + c; }));
    EXPECT_TRUE(Get(Put(values)) == values);
  }
}

#ifdef JEBENA_HAVE_CUDNN

TEST_P(VendorPaths, CudnnDropsAtTheRateWithoutScalingAndRemembersEachMask) {
  Open({.cudnn_dropout = true});
  const CuSubMatrix in = Put(x_);
  const auto zeros_of = [&](const CuSubMatrix& out) {
    const Matrix found = Get(out);
    const auto kept = [&](int r, int c) { return found(r, c) == 0 ? 0 : x_(r, c); };
    EXPECT_TRUE(IsNear(found, Tabulate(kRows, kCols, kept), 1e-6));
    std::vector<bool> zeros;
    for (const float value : found.values()) zeros.push_back(value == 0);
    return zeros;
  };
  std::vector<op::Dropout> calls;
  std::vector<std::vector<bool>> masks;
  for (const float proportion : {0.2F, 0.2F, 0.7F, 1.0F}) {
    calls.push_back({Blank(), in, Blank(), proportion, calls.size()});
    gpu_->Run(calls.back());
    const std::vector<bool>& mask = masks.emplace_back(zeros_of(calls.back().out));
    EXPECT_NEAR(1.0 * std::count(mask.begin(), mask.end(), true) / mask.size(), proportion, 0.01);
  }
  EXPECT_TRUE(masks[0] != masks[1]);
  for (size_t i = 0; i < calls.size(); ++i) {
    const CuSubMatrix out = Blank(kRows, kCols + 1).Cols(1, kCols);
    gpu_->Run(op::DropoutBackward{out, in, calls[i].memo, calls[i].proportion});
    EXPECT_TRUE(zeros_of(out) == masks[i]) << i;
    gpu_->Run(calls[i]);
    EXPECT_TRUE(zeros_of(calls[i].out) == masks[i]) << "the same seed again";
  }
  calls[0].Decompose(*gpu_);
  EXPECT_TRUE(zeros_of(calls[0].out) != masks[0]) << "the Philox kernel ran in cuDNN's place";
}

#endif

}  // namespace
}  // namespace jebena
