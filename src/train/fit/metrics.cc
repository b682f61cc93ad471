#include "train/fit/metrics.h"

#include <algorithm>

#include "train/nnet-diagnostics.h"
#include "train/progress.h"

namespace jebena {
namespace {

// Six digits, which is all that a float has.
double Rounded(double value) { return std::strtod(fmt::format("{:g}", value).c_str(), nullptr); }

JsonValue ByOutputAndData(const std::map<std::string, ScoresByOutput>& by_data) {
  JsonValue json = JsonValue::object();
  for (const auto& [data, scores] : by_data) {
    for (const auto& [output, score] : scores) json[output][data] = Rounded(score.Mean());
  }
  return json;
}

void AddScores(const ModelScores& scores, JsonValue& json) {
  json["objective"] = ByOutputAndData(scores.objectives);
  json["accuracy"] = ByOutputAndData(scores.accuracies);
}

Network OneComponent(const Network& network, size_t number) {
  Network one;
  one.components.push_back(network.components[number]);
  return one;
}

}  // namespace

void IterationTotals::Sync(StateArchive& archive) {
  archive.Sync(frames);
  archive.Sync(seconds);
  archive.Sync(loader_wait_seconds);
}

ScoresByOutput SumScores(Workers& workers, const Network& network, const ScoresByOutput& own) {
  std::vector<std::string> outputs;
  DoubleVector sums;
  for (const Node& node : network.nodes) {
    if (node.kind != Node::Kind::kOutput) continue;
    outputs.push_back(node.name);
    const Score score = own.contains(node.name) ? own.at(node.name) : Score();
    sums.insert(sums.end(), {score.total, score.weight});
  }
  workers.Sum(sums);
  ScoresByOutput scores;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (sums[2 * i + 1] != 0) scores[outputs[i]] = {sums[2 * i], sums[2 * i + 1]};
  }
  return scores;
}

void Measure(Device device, Workers& workers, Network network, const std::string& data,
             const std::vector<Minibatch>& sample, ModelScores& scores) {
  Diagnostics diagnostics(device, ScoringModes().Apply(std::move(network)),
                          {.compute_accuracy = true});
  diagnostics.AddAll(sample);
  const Network& measured = diagnostics.network().network();
  scores.objectives[data] = SumScores(workers, measured, diagnostics.Objectives());
  scores.accuracies[data] = SumScores(workers, measured, diagnostics.Accuracies());
}

void IterationMetrics::Compare(const Network& previous, const Network& network) {
  change = relative_change = JsonValue::object();
  // One at a time, since Progress makes several copies.
  for (size_t c = 0; c < network.components.size(); ++c) {
    const NamedComponent& named = network.components[c];
    if (!named.component->update()) continue;
    const Progress progress(OneComponent(previous, c), OneComponent(network, c));
    change[named.name] = Rounded(progress.Changes().front());
    relative_change[named.name] = Rounded(progress.RelativeChanges().front());
  }
}

std::string IterationMetrics::Line() const {
  JsonValue json = {
      {"iteration", iteration},
      {"iterations", iterations},
      {"step", step},
      {"minibatch_size", minibatch_size},
      {"learning_rate", Rounded(learning_rate)},
      {"dropout", dropout ? JsonValue(Rounded(*dropout)) : JsonValue()},
      {"frames", totals.frames},
      {"seconds", Rounded(totals.seconds)},
      {"frames_per_second", Rounded(static_cast<double>(totals.frames) / totals.seconds)},
      {"loader_wait_seconds", Rounded(totals.loader_wait_seconds)}};
  AddScores(scores, json);
  json["change"] = change;
  json["relative_change"] = relative_change;
  return JsonText(json);
}

std::string RunPlan::Line() const {
  return JsonText({{"iteration", "plan"},
                   {"iterations", iterations},
                   {"steps", steps},
                   {"parameters", parameters},
                   {"utterances", utterances},
                   {"frames", frames}});
}

std::string FinalMetricsLine(const ModelScores& scores) {
  JsonValue json = {{"iteration", "final"}};
  AddScores(scores, json);
  return JsonText(json);
}

}  // namespace jebena
