#include "decode/search/scorer.h"

#include <deque>

#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/collect.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

FrameComputer MakeComputer(Device device, AcousticModel& model, std::string_view name,
                           const FrameOptions& options) {
  Require(!options.apply_exp, "--apply-exp cannot be used: a search needs log-likelihoods");
  Require(options.acoustic_scale > 0, "--acoustic-scale must be positive, found {}",
          options.acoustic_scale);
  return WithContext(name, [&] {
    const int outputs = AcousticDim(model.network);
    Require(model.transitions.FitsOutputs(outputs),
            "the network has {} outputs, but the transition model has {} pdfs", outputs,
            model.transitions.NumPdfs());
    return FrameComputer(device, std::move(model.network), model.priors, options);
  });
}

}  // namespace

FrameOptions Scorer::DefaultOptions() { return {.acoustic_scale = 0.1F}; }

Scorer::Scorer(Device device, const std::string& model_name, const FrameOptions& options)
    : model_name_(model_name),
      model_(ReadAcousticModel(model_name)),
      computer_(MakeComputer(device, model_, model_name, options)) {}

SearchGraph Scorer::ReadGraph(std::string_view name) const {
  auto graph = ReadObject<FlatWfst>(name);
  return WithContext(name, [&] {
    Require(graph.start != Wfst::kNoState, "the graph is empty");
    RequireValidIds(graph);
    return SearchGraph(std::move(graph), transitions());
  });
}

void Scorer::RequireValidIds(const FlatWfst& graph) const {
  int largest = 0;
  for (const Wfst::Arc& arc : graph.arcs) largest = std::max(largest, arc.input);
  Require(largest <= transitions().num_ids(),
          "the graph has the transition id {}, but {} has only {}; was it made for another model?",
          largest, model_name_, transitions().num_ids());
}

Matrix Scorer::Score(const std::string& key, Matrix features) {
  std::optional<std::string> waiting = key;
  std::optional<Matrix> scores;
  Tally tally(model_name_);  // It would log each utterance as a whole run.
  computer_.Compute(
      {model_name_, [&] { return std::exchange(waiting, std::nullopt); },
       [&](const std::string&) { return std::move(features); }, &tally},
      [&](const std::string&, const StreamedMatrix& rows) { scores = Collect(rows); });
  if (!scores) tally.Finish();  // Says why.
  return std::move(scores).value_or(Matrix());
}

void Scorer::ForEachUtterance(
    std::string_view features,
    const std::function<void(const std::string&, const StreamedMatrix&)>& consume, Tally* tally) {
  UtteranceSource source = UtteranceSource::Of(features);
  source.tally = tally;
  computer_.Compute(source, consume);
}

void Scorer::ForEachGraph(std::string_view graphs, std::string_view features,
                          const std::function<void(FlatWfst&)>& adapt,
                          const std::function<void(const std::string&, const SearchGraph&,
                                                   const StreamedMatrix&)>& consume,
                          Tally* tally) {
  TableReader<FlatWfst> graph_table(graphs);
  TableLookup<Matrix> feature_table(features);
  std::deque<TableEntry<SearchGraph>> waiting;  // The network runs some utterances ahead.
  const auto next_key = [&]() -> std::optional<std::string> {
    std::optional<TableEntry<FlatWfst>> entry = graph_table.Next();
    if (!entry) return std::nullopt;
    WithContext(fmt::format("{}: key {}", graph_table.name(), Quote(entry->key)), [&] {
      RequireValidIds(entry->value);
      if (adapt) adapt(entry->value);
      waiting.push_back({entry->key, SearchGraph(std::move(entry->value), transitions())});
    });
    return entry->key;
  };
  const auto features_of = [&](const std::string& key) {
    try {
      return feature_table.At(key);
    } catch (const ItemError&) {
      waiting.pop_back();
      throw;
    }
  };
  computer_.Compute({graph_table.name(), next_key, features_of, tally},
                    [&](const std::string& key, const StreamedMatrix& scores) {
                      while (waiting.front().key != key) waiting.pop_front();  // Were skipped.
                      const SearchGraph graph = std::move(waiting.front().value);
                      waiting.pop_front();
                      consume(key, graph, scores);
                    });
  feature_table.Close();
}

}  // namespace jebena
