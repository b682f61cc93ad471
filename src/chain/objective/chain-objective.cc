#include "chain/objective/chain-objective.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/random.h"
#include "cudamatrix/eager.h"

namespace jebena {
namespace {

// Where each result lies in the one vector that goes to the host.
struct ResultPlaces {
  ResultPlaces(int rows, int parts, int sequences)
      : xent(rows),
        numerators(2 * rows),
        denominators(numerators + parts),
        checks(denominators + 2 * sequences),
        size(checks + 2) {}

  int squares = 0;
  int xent;
  int numerators;
  int denominators;
  int checks;
  int size;
};

// checks = (all is well, the numerators are finite), as 1 or 0.
void CheckAlphaBeta(Backend& backend, const CuSubMatrix& checks, const CuSubMatrix& numerators,
                    const CuSubMatrix& denominators) {
  Scratch scratch(backend);
  const Eager numerator = Eager(scratch, numerators).ColumnSums();
  const Eager totals = Eager(scratch, denominators).ColumnSums();
  const auto sequences = static_cast<float>(denominators.rows());
  backend.Run(op::Map{Functor::kAlphaBetaCheck,
                      checks.Cols(0, 1),
                      {numerator, totals.Cols(0, 1), totals.Cols(1, 1), sequences}});
  backend.Run(op::Map{Functor::kFinite, checks.Cols(1, 1), {numerator}});
}

// All that the host needs to make sense of the results, since the minibatch may be gone by then.
struct Summary {
  [[nodiscard]] Evaluation Read(const Vector& results) const;
  [[nodiscard]] std::string CauseOfFailure(const Vector& results) const;
  [[nodiscard]] double SumOverRows(const Vector& results, int place) const {
    double sum = 0;
    for (int row = 0; row < weights.rows(); ++row) {
      if (weights(row, 0) != 0) sum += double{weights(row, 0)} * results[place + row];
    }
    return sum;
  }

  int output;
  ChainOptions options;
  bool end_to_end;
  ResultPlaces places;
  Matrix weights;  // Per row, its sequence's and its derivative's; zeros in padded rows.
  std::vector<float> part_weights;
  std::vector<int> part_starts;
  std::vector<float> sequence_weights;
};

Evaluation Summary::Read(const Vector& results) const {
  constexpr double kFailedScore = -10;
  double weight = 0;
  for (int row = 0; row < weights.rows(); ++row) weight += weights(row, 0);
  const double squares = SumOverRows(results, places.squares);
  // A network that has diverged is no mere failure of one minibatch.
  if (!std::isfinite(squares))
    return {{{output, {std::numeric_limits<double>::quiet_NaN(), weight}}}};

  Evaluation evaluation;
  Score& score = evaluation.scores[output] = {0, weight, -0.5 * options.l2 * squares};
  const bool is_ok = results[places.checks] != 0;
  if (is_ok) {
    for (int part = 0; part < Size(part_weights); ++part) {
      score.total += double{part_weights[part]} * results[places.numerators + part];
    }
    for (int sequence = 0; sequence < Size(sequence_weights); ++sequence) {
      score.total -=
          double{sequence_weights[sequence]} * results[places.denominators + 2 * sequence];
    }
  } else {
    score.total = kFailedScore * weight;
    if (end_to_end && results[places.checks + 1] == 0) score.penalty = 0;
    evaluation.warning = fmt::format("{}; the minibatch scores {} per frame, and teaches nothing",
                                     CauseOfFailure(results), kFailedScore);
  }
  if (options.xent != 0) {
    evaluation.scores[output + 1] = {is_ok ? SumOverRows(results, places.xent) : 0, weight};
  }
  return evaluation;
}

std::string Summary::CauseOfFailure(const Vector& results) const {
  for (int part = 0; part < Size(part_weights); ++part) {
    if (std::isfinite(results[places.numerators + part])) continue;
    return fmt::format(
        "the supervision of sequence {} has no path of {} frames: is its transcript too long for "
        "its audio?",
        part, part_starts[part + 1] - part_starts[part]);
  }
  return "the denominator ran out of the range of floats";
}

}  // namespace

void ChainOptions::Bind(Options& options) {
  options.Bind("leaky-hmm-coefficient", leak,
               "The chance per frame that the denominator jumps to any state; recipes use 0.1");
  options.Bind("xent-regularize", xent,
               "The weight of cross-entropy at output-xent; recipes use 0.1");
  options.Bind("l2-regularize", l2, "The weight of a penalty on the squares of the output");
  options.Bind("out-of-range-regularize", out_of_range, "The same for what lies beyond -30 and 30");
  options.Bind("apply-deriv-weights", apply_deriv_weights, "Use the examples' weights per frame");
  options.Bind("lwf-scale", lwf, "Of Kaldi's learning without forgetting; must be 0");
  options.Bind("lwf-den-scale", lwf_denominator, "Likewise");
  options.Ignore("numerator-graph-threads");
}

void ChainOptions::Validate() const {
  Require(leak > 0 && leak < 1, "--leaky-hmm-coefficient must be above 0 and below 1");
  Require(xent >= 0, "--xent-regularize cannot be negative");
  Require(l2 >= 0, "--l2-regularize cannot be negative");
  Require(out_of_range >= 0, "--out-of-range-regularize cannot be negative");
  Require(lwf == 0 && lwf_denominator == 0, "--lwf-scale and --lwf-den-scale are not supported");
}

bool ChainObjective::HasWeight(const Computer& computer) const {
  for (int output = output_; output <= output_ + (chain_.options.xent != 0 ? 1 : 0); ++output) {
    const std::span<const int> rows = computer.Output(output).rows;
    const auto masked = std::find(rows.begin(), rows.end(), OutputRows::kMasked);
    if (masked == rows.end()) continue;
    const Index& index = targets_.indexes[masked - rows.begin()];
    throw Error(
        "a mask turns the output off at n = {}, t = {}, but chain training needs every frame",
        index.n, index.t);
  }
  return true;
}

Future<Evaluation> ChainObjective::Evaluate(const Computer& computer, uint64_t seed) const {
  Backend& backend = computer.backend();
  const ChainOptions& options = chain_.options;
  const OutputRows output = computer.Output(output_);
  // Outputs with the same indexes have the same order of rows.
  const OutputRows xent = options.xent != 0 ? computer.Output(output_ + 1) : OutputRows();
  const CuSubMatrix& y = output.values;
  const int parts = targets_.numerator.parts();

  std::vector<int> rows;
  Matrix weights(y.rows(), 2);
  for (int sequence = 0; sequence < targets_.sequences(); ++sequence) {
    for (int frame = targets_.frame_starts[sequence]; frame < targets_.frame_starts[sequence + 1];
         ++frame) {
      const int index = targets_.index_of_frame[frame];
      rows.push_back(output.rows[index]);
      weights(rows.back(), 0) = targets_.sequence_weights[sequence];
      weights(rows.back(), 1) = targets_.deriv_weights[index];
    }
  }
  Scratch scratch(backend);
  Buffer* const frame_rows = scratch.Put(rows);

  const ResultPlaces places(y.rows(), parts, targets_.sequences());
  const CuSubVector results = scratch.Vector(places.size);
  const auto result = [&](int place, int height, int width) {
    return results.Range(place, height * width).AsMatrix(height, width);
  };
  const CuSubMatrix numerators = result(places.numerators, parts, 1);
  const CuSubMatrix denominators = result(places.denominators, targets_.sequences(), 2);
  const CuSubMatrix checks = result(places.checks, 1, 2);

  // They become the derivative at the cross-entropy output, so that is where they are made.
  CuSubMatrix posteriors = xent.deriv;
  if (posteriors.empty() && !(output.deriv.empty() && xent.values.empty())) {
    posteriors = scratch.Matrix(y.rows(), y.cols());
  }
  // Uploads come first, since each would end a graph.
  const Eager by_row(scratch, output.deriv.empty() ? CuSubMatrix() : scratch.Put(weights));
  // Both passes are operations, so the host waits for neither.
  const op::ChainForwardBackward passes{
      chain_.numerator.Prepare(scratch, targets_.numerator, frame_rows, y, numerators, posteriors),
      chain_.denominator.Prepare(scratch, targets_.frame_starts, frame_rows, y, options.leak,
                                 denominators, output.deriv)};
  backend.Run(op::Fill(posteriors));
  backend.Run(passes);
  CheckAlphaBeta(backend, checks, numerators, denominators);
  const CuSubMatrix squares = result(places.squares, y.rows(), 1);
  const CuSubMatrix xent_dots = result(places.xent, xent.values.rows(), 1);
  if (output.deriv.empty()) {
    backend.Run(op::RowDots(squares, y, y));
    backend.Run(op::RowDots(xent_dots, posteriors, xent.values));
  } else {
    // On half of the minibatches, at twice the strength.
    const float out_of_range = Random(seed).Chance(0.5) ? 2 * options.out_of_range : 0;
    const CuSubMatrix is_ok = checks.Cols(0, 1);
    const Eager weight = by_row.Cols(0, 1) * by_row.Cols(1, 1);
    // A failed minibatch keeps only the l2 term; in flat start, not if it failed for want of a
    // path.
    const Operand keeps_l2 = targets_.end_to_end ? checks.Cols(1, 1) : Operand(1);
    const CuSubMatrix terms = scratch.Matrix(y.rows(), 3);
    const auto weigh = [&](int term, const Eager& column, const Operand& is_kept, float scale) {
      backend.Run(op::Map{Functor::kAddScaled, terms.Cols(term, 1), {column, is_kept, scale, 0}});
    };
    weigh(0, weight, is_ok, 1);
    weigh(1, weight, keeps_l2, options.l2);
    weigh(2, by_row.Cols(1, 1), is_ok, out_of_range);
    backend.Run(op::ChainDerivatives{output.deriv, posteriors, y, terms, squares, xent.values,
                                     xent_dots, xent.deriv, options.xent});
  }
  return [summary = Summary{output_, options, targets_.end_to_end, places, std::move(weights),
                            targets_.numerator.weights, targets_.numerator.frame_starts,
                            targets_.sequence_weights},
          values = backend.DownloadAsync(results)] { return summary.Read(values()); };
}

}  // namespace jebena
