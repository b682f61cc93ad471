// Each functor against its formula in double, and how maps and sums broadcast.
#include <map>
#include <numbers>

#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

using enum Functor;
using Values = std::array<double, Operands::kMost>;

struct Formula {
  // A letter per operand: any real, positive, or positive but often zero.
  std::string_view domains;
  double (*of)(const Values& v);
};

double Logistic(double x) { return 1 / (1 + std::exp(-x)); }
double NormalCdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }
double NormalPdf(double x) { return std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi); }
double Clamped(double x, double least, double most) {
  return std::copysign(std::abs(x) > most ? most : std::max(std::abs(x), least), x);
}

const std::map<Functor, Formula>& Formulas() {
  using V = const Values&;
  static const auto& formulas = *new std::map<Functor, Formula>{
      {kIdentity, {"r", [](V v) { return v[0]; }}},
      {kSquare, {"r", [](V v) { return v[0] * v[0]; }}},
      {kSubtract, {"rr", [](V v) { return v[0] - v[1]; }}},
      {kMultiply, {"rr", [](V v) { return v[0] * v[1]; }}},
      {kAdd, {"rr", [](V v) { return v[0] + v[1]; }}},
      {kDivide, {"rp", [](V v) { return v[0] / v[1]; }}},
      {kWeightedSum,
       {"rrrrrrr", [](V v) { return v[0] * v[1] + v[2] * v[3] + v[4] * v[5] + v[6]; }}},
      {kWeightedSquare, {"rr", [](V v) { return v[0] * v[0] * v[1]; }}},
      {kSquaredDifference, {"rr", [](V v) { return std::pow(v[0] - v[1], 2); }}},
      {kMultiplyAdd, {"rrr", [](V v) { return v[0] * v[1] + v[2]; }}},
      {kSquareRoot, {"z", [](V v) { return std::sqrt(v[0]); }}},
      {kExp, {"r", [](V v) { return std::exp(v[0]); }}},
      {kLog, {"p", [](V v) { return std::log(v[0]); }}},
      {kGreater, {"zz", [](V v) { return v[0] > v[1] ? 1.0 : 0; }}},
      {kFinite, {"r", [](V) { return 1.0; }}},
      {kAtLeast, {"rr", [](V v) { return std::max(v[0], v[1]); }}},
      {kMask, {"rz", [](V v) { return v[1] != 0 ? v[0] : 0; }}},
      {kAddScaled, {"rzrr", [](V v) { return v[3] + v[0] * v[1] * v[2]; }}},
      {kClampMagnitude, {"rzp", [](V v) { return Clamped(v[0], v[1], v[2]); }}},
      {kRelu, {"r", [](V v) { return std::max(v[0], 0.0); }}},
      {kReluSlope, {"z", [](V v) { return v[0] > 0 ? 1.0 : 0; }}},
      {kReluBackward, {"zrr", [](V v) { return (v[0] > 0 ? v[1] : 0) + v[2]; }}},
      {kSigmoid, {"r", [](V v) { return Logistic(v[0]); }}},
      {kSigmoidSlope, {"p", [](V v) { return v[0] * (1 - v[0]); }}},
      {kSigmoidBackward,
       {"prr", [](V v) { return v[1] * v[0] * (1 - v[0]) + v[2] * (1 - 2 * v[0]); }}},
      {kTanh, {"r", [](V v) { return std::tanh(v[0]); }}},
      {kTanhSlope, {"r", [](V v) { return 1 - v[0] * v[0]; }}},
      {kTanhBackward, {"rrr", [](V v) { return v[1] * (1 - v[0] * v[0]) - v[2] * v[0]; }}},
      {kSilu, {"r", [](V v) { return v[0] * Logistic(v[0]); }}},
      {kSiluBackward,
       {"rr", [](V v) { return v[1] * Logistic(v[0]) * (1 + v[0] * Logistic(-v[0])); }}},
      {kNormalCdf, {"r", [](V v) { return NormalCdf(v[0]); }}},
      {kGelu, {"r", [](V v) { return v[0] * NormalCdf(v[0]); }}},
      {kGeluBackward, {"rr", [](V v) { return v[1] * (NormalCdf(v[0]) + v[0] * NormalPdf(v[0])); }}},
      {kGlu, {"rr", [](V v) { return v[0] * Logistic(v[1]); }}},
      {kGluGateBackward, {"rrr", [](V v) { return v[2] * v[0] * Logistic(v[1]) * Logistic(-v[1]); }}},
      {kSelfRepairSign,
       {"pzpp",
        [](V v) {
          return v[1] == 0 ? 0 : (v[0] / v[1] <= v[2] ? 1.0 : 0) - (v[0] / v[1] > v[3] ? 1 : 0);
        }}},
      {kBatchNormScale,
       {"prppp",
        [](V v) { return v[4] / std::sqrt(std::max(v[0] / v[2] - v[1] * v[1], 0.0) + v[3]); }}},
      {kBatchNorm, {"rrpz", [](V v) { return (v[0] - v[1]) * v[2] * v[3]; }}},
      {kBatchNormWithBypass,
       {"rrpzzrp",
        [](V v) { return (v[4] != 0 ? (v[0] - v[1]) * v[2] * v[3] : 0) + v[5] * v[6]; }}},
      {kBatchNormSlope, {"rppp", [](V v) { return v[0] * v[2] * v[2] / (v[1] * v[3] * v[3]); }}},
      {kBatchNormBackward,
       {"rzrrprr", [](V v) { return v[4] * (v[0] * v[1] - v[5] - (v[2] - v[3]) * v[6]); }}},
      {kBatchNormCovariance, {"rzrr", [](V v) { return v[0] * v[1] * (v[2] - v[3]); }}},
      {kDeviation, {"rpp", [](V v) { return std::sqrt(std::max(v[1] - v[0] * v[0], v[2])); }}},
      {kBoxMuller,
       {"pp",
        [](V v) {
          return std::sqrt(-2 * std::log(v[0])) * std::cos(2 * std::numbers::pi * v[1]);
        }}},
      {kGruCandidate, {"rr", [](V v) { return std::tanh(v[0] + v[1]); }}},
      {kGruState, {"prr", [](V v) { return (1 - v[0]) * v[1] + v[0] * v[2]; }}},
      {kGruCandidateBackward,
       {"prrrr", [](V v) { return (v[2] + (1 - v[0]) * v[3]) * (1 - v[1] * v[1]) - v[4] * v[1]; }}},
      {kGruGateBackward, {"rrr", [](V v) { return v[0] * (v[1] - v[2]); }}},
      {kAlphaBetaCheck, {"rrrr", [](V v) { return std::abs(v[2] - v[3]) <= 2 ? 1.0 : 0; }}},
      {kChainDerivative,
       {"pprzzzp",
        [](V v) {
          return v[3] * (v[0] - v[1]) - v[4] * v[2] - v[5] * (v[2] - std::clamp(v[2], -v[6], v[6]));
        }}},
      {kClipFactor,
       {"zrrzp",
        [](V v) {
          return v[3] == 0 ? 1
                           : std::min(1.0, v[3] * v[4] / std::abs(v[1] * v[2] * std::sqrt(v[0])));
        }}},
      {kClippedSquares, {"prp", [](V v) { return v[0] * std::pow(v[1] * v[2], 2); }}},
      {kCountIfClipped, {"zp", [](V v) { return v[1] + (v[0] > 0 && v[0] < 1 ? 1 : 0); }}},
      {kMomentum, {"rrpz", [](V v) { return v[0] + (v[3] != 0 ? v[1] * v[2] : 0); }}},
      {kMovingMean, {"rrzp", [](V v) { return v[2] == 0 ? v[0] : std::lerp(v[1] * v[2], v[0], v[3]); }}},
      {kMovingSquare, {"przp", [](V v) { return v[2] == 0 ? v[0] : std::lerp(std::pow(v[1] * v[2], 2), v[0], v[3]); }}},
      {kAdamwStep, {"rrzzppz", [](V v) { return v[0] * (1 - v[3] * v[6]) + v[3] * v[4] * v[1] / (std::sqrt(v[2]) + v[5]); }}},
      {kSquareWithL2, {"rrzr", [](V v) { return std::pow(v[0] + v[1] * v[2] * v[3], 2); }}},
      {kStepWithL2,
       {"rrzrzr", [](V v) { return v[1] + (v[0] + v[1] * v[2] * v[3]) * v[4] * v[5]; }}},
      {kNaturalGradientScale,
       {"pzrz",
        [](V v) {
          const double remaining = std::max(v[2], v[3] * v[1]);
          return remaining > 0 ? v[0] * std::sqrt(v[1] / remaining) : v[0];
        }}},
      {kSemiOrthogonalScale, {"pz", [](V v) { return v[1] == 0 ? 0 : v[0] / v[1]; }}},
      {kSemiOrthogonalRate,
       {"zpp",
        [](V v) {
          const double spread = v[2] * v[0] / v[1];
          return v[0] == 0 ? 0 : (spread > 1.1 ? 0.25 : spread > 1.02 ? 0.5 : 1) / v[0];
        }}},
  };
  return formulas;
}

Matrix Draw(Random& random, char domain, int rows, int cols) {
  return Matrix(Tabulate(rows, cols, [&](int, int) {
    if (domain == 'r') return random.Gaussian();
    return domain == 'z' && random.Chance(0.25) ? 0 : 0.125F + 0.75F * random.Uniform();
  }));
}

TEST_P(Operations, EveryFunctorIsItsFormula) {
  ASSERT_EQ(Formulas().size(), kFunctors.size());
  for (const auto& [name, formula] : Formulas()) {
    const Functor functor = name;
    SCOPED_TRACE(InfoOf(functor).name);
    std::vector<Matrix> values;
    Operands in;
    for (const char domain : formula.domains) {
      in.Append(Put(values.emplace_back(Draw(random_, domain, rows_, cols_))));
    }
    const auto element = [&, of = formula.of](int r, int c) {
      Values operands{};
      for (int i = 0; i < Size(values); ++i) operands[i] = values[i](r, c);
      return of(operands);
    };
    EXPECT_TRUE(Gives(op::Map{functor, Blank(rows_, cols_), in}, element));
    if (!InfoOf(functor).is_summand) continue;
    EXPECT_TRUE(Gives(op::RowSums{functor, Blank(rows_, 1), in}, [&](int r, int) {
      return Sum(cols_, [&](int c) { return element(r, c); });
    }));
    EXPECT_TRUE(Gives(op::ColumnSums{functor, Blank(1, cols_), in}, [&](int, int c) {
      return Sum(rows_, [&](int r) { return element(r, c); });
    }));
  }
}

TEST_P(Operations, MapsMixConstantsRowsColumnsAndBlocks) {
  const Matrix column = RandomMatrix(random_, rows_, 1);
  const int block = BlockDims().back();
  EXPECT_TRUE(Gives(
      op::Map{
          kAddScaled, Blank(rows_, cols_), {Put(vector_).Cols(0, block), Put(column), -2, Put(x_)}},
      [&](int r, int c) { return x_(r, c) - 2 * column(r, 0) * vector_(0, c % block); }));
  EXPECT_THROW(backend_->Run(op::Map{kAdd, Blank(rows_, cols_), {1}}), std::logic_error);
  EXPECT_THROW(backend_->Run(op::Fill(Blank(rows_, cols_), Blank(rows_ + 1, cols_))),
               std::logic_error);
}

TEST_P(Operations, TwoColumnSumsShareAPassAndLeaveOutPaddedRows) {
  const op::ColumnSums sums{kIdentity,
                            Put(vector_),
                            {Put(WithPaddedRows(g_, kNan)), Put(vector_)},
                            WriteMode::kAccumulate,
                            ValidColumn(),
                            kMultiply,
                            Put(vector_)};
  const auto sum = [&](int c) {
    return Sum(rows_, [&](int r) { return IsValid(r) ? g_(r, c) : 0; });
  };
  EXPECT_TRUE(Gives(sums, [&](int, int c) { return vector_(0, c) + sum(c); }));
  EXPECT_TRUE(Holds(sums.second_out, [&](int, int c) { return vector_(0, c) * (1 + sum(c)); }));
}

TEST_P(Operations, ExpAndTanhKeepTheirDigitsOverTheWholeRange) {
  constexpr int kPoints = 4001;
  Matrix x(2, kPoints);
  for (int i = 0; i < kPoints; ++i) {
    x(0, i) = std::lerp(-86.0F, 88.5F, static_cast<float>(i) / kPoints);
    x(1, i) = (i % 2 == 0 ? 1.0F : -1.0F) *
              std::exp(std::lerp(-40.0F, 3.0F, static_cast<float>(i) / kPoints));
  }
  for (const Functor functor : {kExp, kTanh}) {
    const CuSubMatrix y = Blank(2, kPoints);
    backend_->Run(op::Map{functor, y, {Put(x)}});
    const Matrix found = Get(y);
    for (int i = 0; i < 2 * kPoints; ++i) {
      const float argument = x.values()[i];
      ASSERT_NEAR(found.values()[i] / Formulas().at(functor).of({argument}), 1, 6e-7) << argument;
    }
  }
}

TEST_P(Operations, FunctorsAtTheExtremes) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const auto applied = [&](Functor functor, const Operands& in) {
    const CuSubMatrix row = Blank(1, cols_);
    backend_->Run(op::Map{functor, row, in});
    return Download(*backend_, row)(0, 0);
  };
  for (const Functor activation : {kRelu, kSigmoid, kTanh, kSilu, kGelu, kExp}) {
    for (const float x : {1e30F, -1e30F}) {
      EXPECT_EQ(applied(activation, {x}), Formulas().at(activation).of({x}));
    }
    EXPECT_TRUE(std::isnan(applied(activation, {kNan})));
  }
  EXPECT_TRUE(std::isnan(applied(kClampMagnitude, {kNan, 1, 2})));
  EXPECT_EQ(applied(kClampMagnitude, {0, 1, 2}), 1);
  EXPECT_EQ(applied(kSelfRepairSign, {kNan, 1, 1, 2}), 0);
  EXPECT_EQ(applied(kClippedSquares, {1, 1, 0}), kInfinity);
  for (const float bad : {kNan, kInfinity}) {
    EXPECT_EQ(applied(kFinite, {bad}), 0);
    EXPECT_EQ(applied(kMask, {bad, 0}), 0);
    EXPECT_EQ(applied(kAddScaled, {bad, 0, 1, 3}), 3);
    EXPECT_EQ(applied(kMomentum, {3, bad, 0.5F, 0}), 3);
    for (const Functor moment : {kMovingMean, kMovingSquare})
      EXPECT_EQ(applied(moment, {3, bad, 0, 0.5F}), 3);
    EXPECT_EQ(applied(kAlphaBetaCheck, {-bad, 1, 1, 1}), 0);
    EXPECT_EQ(applied(kAlphaBetaCheck, {1, 1, bad, 1}), 0);
    for (const float limit : {0.0F, 1.0F})
      EXPECT_EQ(applied(kClipFactor, {bad, 1, 1, limit, 1}), 0);
  }
}

}  // namespace
}  // namespace jebena
