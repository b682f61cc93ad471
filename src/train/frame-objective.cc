#include "train/frame-objective.h"

#include <algorithm>
#include <numeric>

namespace jebena {
namespace {

// Padded rows are empty.
SparseMatrix InPlanOrder(const SparseMatrix& targets, const OutputRows& output) {
  std::vector<std::span<const SparseElement>> rows(output.values.rows());
  for (int row = 0; row < targets.rows(); ++row) {
    if (output.rows[row] != OutputRows::kMasked) rows[output.rows[row]] = targets.Row(row);
  }
  SparseMatrix ordered(targets.cols());
  for (const std::span<const SparseElement> row : rows) ordered.AppendRow(row);
  return ordered;
}

Matrix InPlanOrder(const Matrix& targets, const OutputRows& output) {
  Matrix ordered(output.values.rows(), targets.cols());
  for (int row = 0; row < targets.rows(); ++row) {
    if (output.rows[row] == OutputRows::kMasked) continue;
    std::copy_n(targets.Row(row).begin(), targets.cols(), ordered.Row(output.rows[row]).begin());
  }
  return ordered;
}

SparseMatrix TimesRowWeights(const SparseMatrix& targets, const Matrix& weights) {
  SparseMatrix weighted(targets.cols());
  std::vector<SparseElement> elements;
  for (int row = 0; row < targets.rows(); ++row) {
    elements.assign(targets.Row(row).begin(), targets.Row(row).end());
    for (SparseElement& element : elements) element.value *= weights(row, 0);
    weighted.AppendRow(elements);
  }
  return weighted;
}

struct RowSummary {
  int largest = 0;  // The first of them.
  double sum = 0;
};

RowSummary Summarize(const GeneralMatrix& targets, int row) {
  if (targets.sparse() == nullptr) {
    const std::span<const float> values = std::get<Matrix>(targets.form()).Row(row);
    return {static_cast<int>(std::max_element(values.begin(), values.end()) - values.begin()),
            std::accumulate(values.begin(), values.end(), 0.0)};
  }
  RowSummary summary;
  float largest = 0;
  for (const SparseElement& element : targets.sparse()->Row(row)) {
    summary.sum += element.value;
    if (element.value <= largest) continue;
    largest = element.value;
    summary.largest = element.index;
  }
  return summary;
}

}  // namespace

FrameObjective::FrameObjective(int output, const Node& node, GeneralMatrix targets, Vector weights)
    : output_(output),
      kind_(node.objective),
      margin_(node.margin),
      targets_(std::move(targets)),
      weights_(std::move(weights)) {
  targets_.Decompress();
}

float FrameObjective::MaskedWeight(const OutputRows& output, int row) const {
  if (output.rows[row] == OutputRows::kMasked) return 0;
  return weights_.empty() ? 1 : weights_[row];
}

double FrameObjective::TotalWeight(const OutputRows& output) const {
  double total = 0;
  for (int row = 0; row < targets_.rows(); ++row) {
    total += MaskedWeight(output, row) *
             (kind_ == ObjectiveKind::kQuadratic ? 1 : Summarize(targets_, row).sum);
  }
  return total;
}

std::string_view FrameObjective::Name() const {
  return kind_ == ObjectiveKind::kQuadratic ? "objective" : "log-likelihood";
}

bool FrameObjective::HasWeight(const Computer& computer) const {
  return TotalWeight(computer.Output(output_)) != 0;
}

Future<Evaluation> FrameObjective::Evaluate(const Computer& computer, uint64_t /*seed*/) const {
  const OutputRows output = computer.Output(output_);
  if (std::ranges::count(output.rows, OutputRows::kMasked) == Size(output.rows)) {
    if (output.sparse_deriv != nullptr)
      output.sparse_deriv->Assign(InPlanOrder(*targets_.sparse(), output));
    return [] { return Evaluation(); };
  }
  Backend& backend = computer.backend();
  Scratch scratch(backend);
  const CuSubVector per_row = scratch.Vector(output.values.rows());
  Matrix weights(per_row.size(), 1);
  for (int row = 0; row < targets_.rows(); ++row) {
    if (output.rows[row] != OutputRows::kMasked)
      weights(output.rows[row], 0) = MaskedWeight(output, row);
  }
  if (output.sparse_deriv != nullptr)
    output.sparse_deriv->Assign(TimesRowWeights(InPlanOrder(*targets_.sparse(), output), weights));
  // Uploads come first, since each would end a graph.
  const CuSubMatrix row_weights =
      weights_.empty() || output.deriv.empty() ? CuSubMatrix() : scratch.Put(weights);
  EvaluateRows(scratch, output, per_row.AsColumn());
  if (!row_weights.empty()) backend.Run(op::MultiplyAdd(output.deriv, output.deriv, row_weights));
  // The rows are summed on the host, in double.
  return [number = output_, weights = std::move(weights),
          scale = kind_ == ObjectiveKind::kQuadratic ? -0.5 : 1, total_weight = TotalWeight(output),
          rows = backend.DownloadAsync(per_row)] {
    const Vector values = rows();
    const double sum =
        std::inner_product(values.begin(), values.end(), weights.values().begin(), 0.0);
    return Evaluation{{{number, Score{scale * sum, total_weight}}}};
  };
}

void FrameObjective::EvaluateRows(Scratch& scratch, const OutputRows& output,
                                  const CuSubMatrix& per_row) const {
  Backend& backend = scratch.backend();
  const CuSubMatrix& y = output.values;
  const bool is_linear = kind_ == ObjectiveKind::kLinear;
  const SparseMatrix* sparse = targets_.sparse();
  const CuSparseView labels =
      sparse != nullptr ? scratch.Put(InPlanOrder(*sparse, output)) : CuSparseView();
  if (is_linear && sparse != nullptr) {
    backend.Run(op::SparseRowDots{per_row, labels, y});
    return backend.Run(op::Densify{output.deriv, labels});
  }
  const CuSubMatrix deriv =
      output.deriv.empty() ? scratch.Matrix(y.rows(), y.cols()) : output.deriv;
  sparse != nullptr
      ? backend.Run(op::Densify{deriv, labels})
      : backend.Upload(deriv, InPlanOrder(std::get<Matrix>(targets_.form()), output).values());
  if (kind_ == ObjectiveKind::kSoftmax) {
    const CuSubMatrix logs = scratch.Matrix(y.rows(), y.cols());
    backend.Run(op::Map{Functor::kGreater, logs, {deriv, 0}});
    backend.Run(op::Map{Functor::kMultiplyAdd, logs, {logs, -margin_, y}});
    backend.Run(op::Softmax{op::SoftmaxKind::kLog, logs, logs});
    backend.Run(op::RowDots(per_row, deriv, logs));
    return backend.Run(op::SoftmaxBackward{op::SoftmaxKind::kLog, deriv, logs, deriv});
  }
  if (!is_linear) backend.Run(op::Add(deriv, y, -1));
  backend.Run(op::RowDots(per_row, deriv, is_linear ? y : deriv));
}

void FrameObjective::AddAccuracy(const Computer& computer, std::vector<Score>& per_class) const {
  const OutputRows output = computer.Output(output_);
  Scratch scratch(computer.backend());
  const CuSubMatrix per_row = scratch.Matrix(output.values.rows(), 1);
  computer.backend().Run(op::RowArgmax{per_row, output.values});
  const Matrix chosen = Download(computer.backend(), per_row);
  per_class.resize(targets_.cols());
  for (int row = 0; row < targets_.rows(); ++row) {
    if (output.rows[row] == OutputRows::kMasked) continue;
    const RowSummary target = Summarize(targets_, row);
    const double weight = MaskedWeight(output, row) * target.sum;
    const bool right = static_cast<int>(chosen(output.rows[row], 0)) == target.largest;
    per_class[target.largest] += {right ? weight : 0, weight};
  }
}

}  // namespace jebena
