
#include <algorithm>
#include <numeric>
#include <tuple>

#include "cudamatrix/capture-scope.h"
#include "cudamatrix/device/trials.h"
#include "cudamatrix/strand.h"

namespace jebena {
namespace {

constexpr int kRows = 12;
constexpr int kCols = 36;  // More than a group's lanes.

void TryElementWise(Trial& trial, Backend& backend) {
  const CuSubMatrix x = trial.Input(kRows, kCols);
  const auto result = [&](const char* name) { return trial.Result(name, kRows, kCols); };
  for (const FunctorInfo& info : kFunctors) {
    const auto functor = static_cast<Functor>(&info - kFunctors.data());
    Operands in;
    while (in.size() < info.arity)
      in.Append(trial.Input(in.size() % 2 == 0 ? kRows : 1, kCols, 0.125F));
    const std::string name = fmt::format("the functor {}", info.name);
    backend.Run(op::Map{functor, trial.Result(name, kRows, kCols), in});
    if (info.is_summand) backend.Run(op::RowSums{functor, trial.Result(name, kRows, 1), in});
  }
  backend.Run(op::Transposed{trial.Result("a transposition", kCols, kRows), x});
  backend.Run(op::RowArgmax{trial.Result("argmax", kRows, 1), x});
  const CuSubMatrix narrow(trial.Zeros(kRows, kCols).buffer(), 0, kRows, kCols, kCols,
                           ElementType::kBfloat16);
  backend.Run(op::Copy(narrow, x));
  backend.Run(op::Copy(result("bf16"), narrow));
  backend.Run(op::BatchedGemm{
      {result("a batched GEMM").ColumnBlocks(3), x.ColumnBlocks(3), x.ColumnBlocks(3)}});

  const CuSubMatrix masked = result("masking");
  Vector valid(kRows, 1);
  valid[1] = 0;
  backend.Run(op::Copy(masked, x, 2));
  backend.Run(op::ZeroRows{masked, trial.Row(valid).AsColumn()});

  const CuSubMatrix packed = trial.Result("a packed triangle", 1, kRows * (kRows + 1) / 2);
  backend.Run(op::AddLowerTriangle{packed, x.Cols(0, kRows)});
  backend.Run(op::Unpack{trial.Result("a triangle", kRows, kRows), packed});
}

void TryTransformer(Trial& trial, Backend& backend) {
  const op::AttentionHeads heads{.count = 2, .head_dim = 4, .max_distance = 1, .left = 3};
  const op::SequenceRows sequences{2};
  const CuSubMatrix x = trial.Input(kRows, heads.input_dim());
  const CuSubMatrix deriv = trial.Input(kRows, x.cols());
  const CuSubMatrix weights = trial.Input(3, x.cols());
  const auto result = [&](const char* name) { return trial.Result(name, kRows, x.cols()); };
  backend.Run(op::LayerNorm{result("layer norm"), x, weights.Row(0), weights.Row(1), 0.5F});
  backend.Run(
      op::LayerNormBackward{result("layer norm's derivative"), x, deriv, weights.Row(0), 0.5F});
  backend.Run(op::DepthwiseConvolution{
      result("depthwise convolution"), x, weights, weights.Row(0), {3, 1, sequences.count}});
  backend.Run(op::Rotate{result("rotary positions"), x, trial.Input(1, 2), sequences.count, 4});
  backend.Run(op::SelfAttentionBackward{result("self-attention's derivative"), x,
                                        deriv.Cols(0, heads.dim()), sequences, heads});
}

void TryRowWise(Trial& trial, Backend& backend) {
  const CuSubMatrix x = trial.Input(kRows, kCols);
  const CuSubMatrix deriv = trial.Input(kRows, kCols);
  const auto result = [&](const char* name) { return trial.Result(name, kRows, kCols); };
  backend.Run(op::Normalize{result("normalisation"), x, kCols});
  backend.Run(op::NormalizeBackward{result("normalisation's derivative"), x, deriv, kCols});

  const CuSubMatrix pairs = x.Cols(0, 4);
  const CuSubMatrix norms = trial.Result("p-norm", kRows, 2);
  backend.Run(op::PoolColumns{
      Pooling::kNorm, norms, pairs, {trial.Row({0, 2, 4}), trial.Row({0, 1, 2, 3})}});
  backend.Run(op::PoolColumnsBackward{Pooling::kNorm,
                                      trial.Result("p-norm's derivative", kRows, 4),
                                      pairs,
                                      norms,
                                      deriv.Cols(0, 2),
                                      {trial.Row({0, 1, 2, 3, 4}), trial.Row({0, 0, 1, 1})}});
}

void TryClipping(Trial& trial, Backend& backend) {
  op::ClipRows clip{.out = trial.Result("clipping", kRows, kCols),
                    .in = trial.Input(kRows, kCols),
                    .kinds = trial.Zeros(kRows, op::ClipRows::kKinds),
                    .clip_above = 1,
                    .zero_above = 2,
                    .boundaries = {.t_step = 1, .interval = 4, .width = 1}};
  for (CuSubMatrix& count : clip.counts) count = trial.Result("the count of clipped rows", 1, 1);
  backend.Run(clip);
}

void TryLstm(Trial& trial, Backend& backend) {
  using In = op::LstmInput;
  const In in{trial.Input(kRows, In::kBlocks * kCols), trial.Input(In::kPeepholes, kCols)};
  const op::LstmRepair repair{trial.Input(1, In::kFunctions * kCols, 0), trial.Row({1}),
                              trial.Row(Vector(size_t{2} * In::kFunctions, 0.25))};
  const CuSubMatrix deriv = trial.Input(kRows, 2 * kCols);
  backend.Run(op::Lstm{trial.Result("an LSTM", kRows, 2 * kCols), in});
  backend.Run(op::LstmBackward{trial.Result("an LSTM's derivative", kRows, in.x.cols()), in, deriv,
                               repair});
  backend.Run(op::LstmSums{trial.Result("an LSTM's gradient", 1, op::LstmSums::kBlocks * kCols), in,
                           deriv, repair});
}

// Each result reads three rows of its own.
void TryWindows(Trial& trial, Backend& backend) {
  constexpr int kPlaces = 3;
  constexpr int kResults = kRows / kPlaces;
  SparseMatrix lists(kRows);
  for (int row = 0; row < kRows; row += kPlaces) {
    lists.AppendRow({{{row, 0}, {row + 1, 1}, {row + 2, 2}}});
  }
  const CuSparseView window = trial.Put(lists);
  const CuSparseView readers = trial.Put(lists.Transposed());
  const CuSubMatrix x = trial.Input(kRows, kCols);
  const CuSubMatrix deriv = trial.Input(kResults, kCols);
  const auto result = [&](const char* name) { return trial.Result(name, kResults, kCols); };
  backend.Run(op::SparseGemm{result("a gather"), window, x});
  backend.Run(op::SparseGemm{trial.Result("a sparse sum", kResults, 1), window, x.Cols(0, 1)});

  const CuSubMatrix sums = trial.Result("statistics", kResults, kCols + 1);
  backend.Run(op::SumWindow{sums.Cols(1, kCols), x, window, 1, {}, sums.Cols(0, 1)});

  const CuSubMatrix memo = trial.Zeros(kResults, kCols);
  backend.Run(op::PoolFrames{result("max-pooling"), memo, x, window});
  backend.Run(op::PoolFramesBackward{trial.Result("max-pooling's derivative", kRows, kCols), memo,
                                     x, deriv, readers});

  const op::AttentionShape shape{.heads = 2, .key_dim = 5, .value_dim = 5, .places = kPlaces};
  const CuSubMatrix y = trial.Result("attention", kResults, shape.heads * shape.head_out());
  const CuSubMatrix weights = trial.Result("attention's weights", kResults, shape.heads * kPlaces);
  backend.Run(op::Attend{y, weights, trial.Zeros(kResults, shape.heads), x, window, shape});
  backend.Run(op::AttendBackward{trial.Result("attention's derivative", kRows, kCols),
                                 trial.Zeros(kResults, weights.cols()), weights, x,
                                 deriv.Cols(0, y.cols()), window, readers, shape});
}

void TryBatchNorm(Trial& trial, Backend& backend) {
  const op::BatchNormInput x{trial.Input(kRows, kCols), true};
  const op::Moments over{kCols / 2, 2 * kRows};
  const CuSubMatrix mask = trial.Input(kRows / 2, kCols);
  const CuSubMatrix deriv = trial.Input(kRows, kCols);
  const CuSubMatrix moments = trial.Result("batch-norm's moments", 2, kCols);
  const CuSubMatrix derivs = trial.Result("the moments of batch-norm's derivative", 2, kCols);
  backend.Run(op::BatchNormMoments{moments, x, over, 0.001F});
  backend.Run(op::BatchNorm{trial.Result("batch-norm", kRows, kCols), x, moments.Row(0),
                            moments.Row(1), mask});
  backend.Run(
      op::BatchNormDerivMoments{derivs, x, deriv, moments.Row(0), moments.Row(1), mask, over});
}

void TryConvolutionGradient(Trial& trial, Backend& backend) {
  constexpr int kFilters = 9;
  constexpr std::array kOffsets = {-1, 0, 1};
  backend.Run(op::AddConvolutionGradient{
      trial.Result("a convolution's gradient", kFilters, kFilters * Size(kOffsets)),
      trial.Input(kRows, kCols),
      trial.Input(kRows, kCols),
      {kFilters, kFilters, 1, kOffsets}});
}

void TryStrands(Trial& trial, Backend& backend) {
  const StrandScope scope(backend);
  for (const int cols : {kCols, kCols / 2}) {
    const CuSubMatrix x = trial.Input(kRows, cols);
    Strand strand(backend);
    strand.Run(op::Copy(trial.Result("a map among others", kRows, cols), x, 2));
    strand.Run(op::RowDots(trial.Result("row sums among others", kRows, 1), x, x));
    strand.Run(op::AddColumnSums(trial.Result("column sums among others", 1, cols), x));
    strand.Run(op::Gemm{trial.Result("a GEMM among others", cols, cols), x, x, Transpose::kLeft});
  }
}

}  // namespace

// On the complete graph with as many states as pdfs, where every group has that many arcs.
void TryChain(Trial& trial) {
  Backend& backend = trial.backend();
  constexpr int kStates = 4;
  std::vector<GraphArc> arcs;
  while (Size(arcs) < kStates * kStates) {
    const int from = Size(arcs) / kStates;
    const int to = Size(arcs) % kStates;
    arcs.push_back({from, to, (from + to) % kStates, trial.random().Uniform()});
  }
  const auto group_by = [&](int GraphArc::*key) -> CuArcGroups {
    std::ranges::sort(arcs, {},
                      [&](const GraphArc& a) { return std::tuple(a.*key, a.from, a.to); });
    std::vector<int> starts;
    for (int start = 0; start <= Size(arcs); start += kStates) starts.push_back(start);
    return {trial.Put(starts), trial.Put(arcs)};
  };
  const CuGraph graph{group_by(&GraphArc::to), group_by(&GraphArc::from), group_by(&GraphArc::pdf),
                      kStates};
  std::vector<int> rows(kRows);
  std::iota(rows.begin(), rows.end(), 0);
  const CuSequences sequence{trial.Put(std::vector{0, kRows}), trial.Put(rows), 1, kRows, kRows};
  std::vector<GraphLayer> layers;
  for (int t = 0; t <= kRows; ++t) layers.push_back({0, kStates, 0, kStates, t * kStates});

  const CuSubMatrix y = trial.Input(kRows, kStates);
  const CuSubMatrix denominator = trial.Result("LF-MMI's denominator", 1, 2);
  const CuSubMatrix numerator = trial.Result("LF-MMI's numerator", 1, 1);
  const CuSubMatrix deriv = trial.Result("the denominator's posteriors", kRows, kStates);
  const CuSubMatrix posteriors = trial.Result("the numerator's posteriors", kRows, kStates);
  const op::ChainForwardBackward passes{
      {numerator, posteriors, y, trial.Input(1, kStates), graph, sequence, trial.Put(layers),
       Size(layers) * kStates},
      {denominator, deriv, y, trial.Row(Vector(kStates, 1.0F / kStates)), graph, sequence, 0.1F}};
  // The second time it is a graph, if those are on.
  for (int round = 0; round < 2; ++round) {
    const CaptureScope capture(backend);
    backend.Run(op::Fill(posteriors));
    backend.Run(passes);
  }
  const CuSubMatrix at_y = trial.Result("LF-MMI's derivative", kRows, kStates);
  backend.Run(op::ChainDerivatives{at_y, posteriors, y, trial.Input(kRows, 3),
                                   trial.Result("the output's squares", kRows, 1)});
}

void TryOtherKernels(Trial& trial) {
  for (const auto family : {TryElementWise, TryRowWise, TryClipping, TryLstm, TryWindows,
                            TryTransformer, TryBatchNorm, TryConvolutionGradient, TryStrands}) {
    family(trial, trial.backend());
  }
}

}  // namespace jebena
