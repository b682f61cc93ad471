// Holds natural gradient, which works on the gradient, equal to its definition on the rows.
#include "train/optimizer/natural-gradient.h"

#include <gtest/gtest.h>

#include <numeric>

#include "cudamatrix/cpu/cpu-backend.h"
#include "matrix/linalg/linalg.h"
#include "support/device-test.h"
#include "support/networks.h"

namespace jebena {
namespace {

double Squares(const DoubleMatrix& m) {
  return std::inner_product(m.values().begin(), m.values().end(), m.values().begin(), 0.0);
}

// The published algorithm, step by step, on explicit rows.
class RowPreconditioner {
 public:
  RowPreconditioner(int dim, int rank) : d_(rank, 1e-10) {
    v_ = Tabulate(rank, dim, [&](int r, int c) { return c == r ? 1.1 : c % rank == r ? 1 : 0; });
    for (int r = 0; r < rank; ++r) {
      const double length = std::sqrt(Squares(v_.Block(r, 1, 0, dim)));
      for (double& value : v_.Row(r)) value /= length;
    }
  }

  DoubleMatrix operator()(const DoubleMatrix& x) {
    for (int round = 0; calls_ == 0 && round < 3; ++round) Update(x);
    const double beta = rho_ * 5 + 4 * std::accumulate(d_.begin(), d_.end(), 0.0) / x.cols();
    const DoubleMatrix damped = Tabulate(
        v_.rows(), v_.cols(), [&](int r, int c) { return v_(r, c) * d_[r] / (d_[r] + beta); });
    const DoubleMatrix removed = Multiply(Multiply(x, Transposed(v_)), damped);
    DoubleMatrix result =
        Tabulate(x.rows(), x.cols(), [&](int r, int c) { return x(r, c) - removed(r, c); });
    const double gamma = std::sqrt(Squares(x) / Squares(result));
    for (double& value : result.values()) value *= gamma;
    if (calls_ <= 10 || (calls_ - 10) % 4 == 0) Update(x);
    ++calls_;
    return result;
  }

 private:
  void Update(const DoubleMatrix& x) {
    const double eta = std::min(0.9, 1 - std::exp(-x.rows() / 100.0));
    const DoubleMatrix j = Multiply(Multiply(v_, Transposed(x)), x);
    const DoubleMatrix y = Tabulate(v_.rows(), v_.cols(), [&](int r, int c) {
      return eta / x.rows() * j(r, c) + (1 - eta) * (d_[r] + rho_) * v_(r, c);
    });
    const Eigensystem eigen = SymmetricEigensystem(Multiply(y, Transposed(y)));
    double rest = eta / x.rows() * Squares(x) +
                  (1 - eta) * (x.cols() * rho_ + std::accumulate(d_.begin(), d_.end(), 0.0));
    for (const double c : eigen.values) rest -= std::sqrt(c);
    rest /= x.cols() - v_.rows();
    const double floor = 5e-4 * std::sqrt(eigen.values.front());
    for (int r = 0; r < v_.rows(); ++r) d_[r] = std::max(std::sqrt(eigen.values[r]) - rest, floor);
    rho_ = std::max(rest, floor);
    const DoubleMatrix rotated = Multiply(eigen.vectors, y);
    v_ = Tabulate(v_.rows(), v_.cols(),
                  [&](int r, int c) { return rotated(r, c) / std::sqrt(eigen.values[r]); });
  }

  DoubleMatrix v_;
  DoubleVector d_;
  double rho_ = 1e-10;
  int calls_ = 0;
};

struct Frameset {
  std::vector<int> lengths;
  std::vector<Index> outputs = Frames(lengths);
  std::vector<Index> seen = outputs;  // By the definition.
  float input_mean = 1;
  std::optional<int> min_deriv_time;
};

// One layer on frames t - 1 and t + 1, for 20 minibatches, which is past the eager updates.
void ExpectTheDefinition(Backend* backend, std::string_view layer, const Frameset& set) {
  const std::vector<Index>& outputs = set.outputs;
  const std::vector<Index>& grid = set.seen;
  const DeviceNetwork network({*backend}, NetworkFrom(fmt::format(R"(
      input-node name=input dim=4
      component name=a output-dim=5 rank-in=3 rank-out=2 num-samples-history=100 {}
      output-node name=output input=a)",
                                                                  layer)));
  Computer computer(network);
  NaturalGradient gradient(network);
  RowPreconditioner in(9, 3);
  RowPreconditioner out(5, 2);
  Random random(4);
  const std::vector<Index> frames = Frames(set.lengths, 1, 1);
  const auto row_of = [](const std::vector<Index>& indexes, const Index& index) {
    return static_cast<int>(std::find(indexes.begin(), indexes.end(), index) - indexes.begin());
  };
  const auto is_read = [&](const Index& i) {
    return std::min(row_of(outputs, {i.n, i.t - 1}), row_of(outputs, {i.n, i.t + 1})) <
           Size(outputs);
  };

  for (int minibatch = 0; minibatch < 20; ++minibatch) {
    Problem problem =
        RandomProblem(random, network.network(),
                      {{{"input", frames}}, {{"output", outputs}}, true, set.min_deriv_time});
    for (float& value : problem.inputs[0].values()) value += set.input_mean;
    const DoubleMatrix x = Tabulate(Size(grid), 9, [&](int r, int c) -> double {
      const Index source{grid[r].n, grid[r].t + (c < 4 ? -1 : 1)};
      return c == 8 ? 1 : is_read(source) ? problem.inputs[0](row_of(frames, source), c % 4) : 0;
    });
    const DoubleMatrix d = Tabulate(Size(grid), 5, [&](int r, int c) {
      const int row = row_of(outputs, grid[r]);
      return row < Size(outputs) ? problem.output_deriv(row, c) : 0;
    });
    const DoubleMatrix expected = Multiply(Transposed(out(d)), in(x));

    const std::vector<CuSubMatrix>& found = gradient.tensors().parameters().Segment(0);
    for (const CuSubMatrix& tensor : found) backend->Run(op::Fill(tensor));
    Forward(computer, problem);
    Backward(*backend, computer, problem, gradient);
    ASSERT_TRUE(IsNear(Download(*backend, found[0]), expected.Block(0, 5, 0, 8), 1e-4))
        << minibatch;
    ASSERT_TRUE(IsNear(Download(*backend, found[1].AsColumn()), expected.Block(0, 5, 8, 1), 1e-4));
  }
}

constexpr std::string_view kAffine = R"(type=NaturalGradientAffineComponent input-dim=8
    component-node name=a component=a input=Append(Offset(input, -1), Offset(input, 1)))";
constexpr std::string_view kTdnn = R"(type=TdnnComponent input-dim=4 time-offsets=-1,1
    component-node name=a component=a input=input)";

class NaturalGradientOn : public DeviceTest {};

INSTANTIATE_TEST_SUITE_P(EveryDevice, NaturalGradientOn, testing::Values("cpu", "opencl", "cuda"),
                         DeviceTest::Name);

TEST_P(NaturalGradientOn, EqualsPreconditioningTheRows) {
  ExpectTheDefinition(backend_, kAffine, {{9, 9}});
}

TEST_P(NaturalGradientOn, StaysAccurateWhenOneDirectionDominates) {
  ExpectTheDefinition(backend_, kAffine, {.lengths = {40, 40}, .input_mean = 100});
}

TEST_P(NaturalGradientOn, SeesOnlyTheValidRowsOfUnequalSequences) {
  ExpectTheDefinition(backend_, kTdnn, {{12, 3, 7}});
}

TEST_P(NaturalGradientOn, DoesNotSeeRowsWhoseDerivativeIsTruncated) {
  ExpectTheDefinition(backend_, kAffine,
                      {.lengths = {12, 4, 7}, .seen = Frames({12, 4, 7}, -3), .min_deriv_time = 3});
}

TEST_P(NaturalGradientOn, ATdnnAlsoSeesTheRowsThatFillItsGridOfTimes) {
  std::vector<Index> outputs = Frames({14, 14});
  std::erase_if(outputs, [](const Index& index) { return index.t % 4 > 1; });
  ExpectTheDefinition(backend_, kTdnn, {{14, 14}, outputs, Frames({14, 14})});
  ExpectTheDefinition(backend_, kAffine, {{14, 14}, outputs});
}

DoubleMatrix Identity(int size) {
  return Tabulate(size, size, [](int r, int c) { return r == c ? 1 : 0; });
}

TEST(FisherEstimate, KeepsItsDirectionsOrthonormalWhenTheDataHasFewer) {
  FisherEstimate estimate(12, {.rank = 5});
  Random random(2);
  const DoubleMatrix x(RandomMatrix(random, 2, 12));
  Matrix v = estimate.FirstDirections();
  for (int round = 0; round < 4; ++round) {
    v = estimate.UpdateExactly({2, Squares(x)}, v,
                               Matrix(Multiply(Multiply(DoubleMatrix(v), Transposed(x)), x)));
    EXPECT_TRUE(IsNear(Gram(DoubleMatrix(v)), Identity(5), 1e-3));
  }
}

// An update takes the directions to be orthonormal, and so could let their errors add up.
TEST(Preconditioner, KeepsItsDirectionsOrthonormalThroughALongTraining) {
  constexpr int kRows = 30;
  constexpr int kDim = 24;
  const std::unique_ptr<Backend> backend = MakeCpuBackend(1);
  for (const float history : {10.0F, 2000.0F}) {
    Preconditioner preconditioner(*backend, Preconditioner::Side::kInput, kDim,
                                  {.rank = 8, .num_samples_history = history, .update_period = 1});
    Random random(3);
    for (int step = 0; step < 3000; ++step) {
      Matrix x = RandomMatrix(random, kRows, kDim);
      for (int i = 0; i < kRows * kDim; ++i)  // The strong columns move on now and then.
        x.values()[i] *= std::pow(0.3F, static_cast<float>((i + step / 500) % kDim));
      Scratch scratch(*backend);
      const RowBatch rows{kRows, {kRows}, {{scratch.Put(x)}}};
      preconditioner.Begin({&rows, 1}, Learning::kOn);
      Strand strand(*backend);
      preconditioner.Measure(strand, {&rows, 1});
      EstimateUpdate(*backend, {&preconditioner}).Finish();
    }
    EXPECT_TRUE(IsNear(Gram(DoubleMatrix(preconditioner.Save().directions)), Identity(8), 1e-3));
  }
}

}  // namespace
}  // namespace jebena
