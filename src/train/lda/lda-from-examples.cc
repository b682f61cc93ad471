#include "train/lda/lda-from-examples.h"

#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/options.h"
#include "base/text.h"
#include "examples/example-mask.h"
#include "train/minibatch.h"

namespace jebena {
namespace {

constexpr std::string_view kOutput = "output";

// The labels name classes, not columns of the output, so they are no targets for the network.
// Empty targets take their place.
GeneralMatrix TakeLabels(Example& example, int output_dim) {
  ExampleIo& io = NamedIo(example.ios, kOutput);
  Require(io.values.rows() > 0, "{} has no rows", Quote(kOutput));
  SparseMatrix no_targets(output_dim);
  for (int row = 0; row < io.values.rows(); ++row) no_targets.AppendRow({});
  GeneralMatrix labels = std::exchange(io.values, GeneralMatrix(std::move(no_targets)));
  labels.Decompress();
  ClearMaskedRows(labels, MaskOf(example.ios, kOutput));
  WithContext(Quote(kOutput), [&] { RequireFinite(labels); });
  return labels;
}

std::vector<SparseElement> LabelsOfRow(const GeneralMatrix& labels, int row) {
  if (const SparseMatrix* sparse = labels.sparse()) {
    return {sparse->Row(row).begin(), sparse->Row(row).end()};
  }
  std::vector<SparseElement> elements;
  for (const float weight : std::get<Matrix>(labels.form()).Row(row)) {
    elements.push_back({Size(elements), weight});
  }
  return elements;
}

// Each weight below `least` becomes that or nothing, and keeps its expected value.
void Prune(std::vector<SparseElement>& labels, float least, Random& random) {
  for (SparseElement& label : labels) {
    Require(label.value >= 0, "class {} has the negative weight {}", label.index, label.value);
    if (label.value < least) label.value = random.Chance(label.value / least) ? least : 0;
  }
  std::erase_if(labels, [](const SparseElement& label) { return label.value == 0; });
}

// Rows that pruning leaves without a label cost the accumulator nothing.
void AddPruned(const GeneralMatrix& labels, const Vector& weights, const OutputRows& output,
               float least, Random& random, LdaAccumulator& accumulator) {
  SparseMatrix kept(labels.cols());
  std::vector<int> rows;
  for (int row = 0; row < labels.rows(); ++row) {
    if (output.rows[row] == OutputRows::kMasked) continue;
    std::vector<SparseElement> elements = LabelsOfRow(labels, row);
    for (SparseElement& label : elements) label.value *= weights.empty() ? 1 : weights[row];
    Prune(elements, least, random);
    if (elements.empty()) continue;
    kept.AppendRow(elements);
    rows.push_back(output.rows[row]);
  }
  accumulator.Add(kept, output.values, rows);
}

}  // namespace

void LdaStatsOptions::Bind(Options& options) {
  options.Bind("rand-prune", rand_prune,
               "To save time, a smaller weight becomes this or 0, at random");
  options.Bind("srand", srand, "The seed of pruning and dropout");
}

LdaGatherer::LdaGatherer(Device device, Network network, const LdaStatsOptions& options)
    : options_(options),
      network_(device, std::move(network)),
      dim_(OutputDim(network_.network(), kOutput)),
      computer_(network_),
      pruning_(DeriveSeed(options.srand, "pruning")) {
  Require(options.rand_prune >= 0, "--rand-prune cannot be negative");
}

void LdaGatherer::Add(std::string_view key, Example example) {
  const GeneralMatrix labels = TakeLabels(example, dim_);
  const Vector weights = MaskOf(example.ios, kOutput);
  const Minibatch minibatch = MakeMinibatch(network_.network(), std::move(example));
  RunForward(computer_, minibatch, {.seed = DeriveSeed(options_.srand, key)});
  const OutputRows output = computer_.Output(OutputNumber(minibatch, kOutput));
  if (output.values.empty()) return;
  if (!accumulator_) accumulator_.emplace(network_.backend(), labels.cols(), dim_);
  AddPruned(labels, weights, output, options_.rand_prune, pruning_, *accumulator_);
}

LdaStats LdaGatherer::Finish(std::string_view specifier) {
  LdaStats stats = accumulator_ ? std::move(*accumulator_).Finish() : LdaStats();
  if (stats.TotalCount() == 0) throw NothingDoneError("{}: there is no labelled frame", specifier);
  Log("Gathered {:g} frames of dim {} in {} classes", stats.TotalCount(), stats.dim(),
      stats.classes());
  return stats;
}

}  // namespace jebena
