#include "train/combine.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/log.h"
#include "nnet/model/average.h"
#include "nnet/model/raw-model.h"

namespace jebena {
namespace {

double Evaluate(Device device, Network network, const std::vector<Minibatch>& minibatches,
                const CombineOptions& options) {
  Diagnostics diagnostics(device, options.modes.Apply(std::move(network)),
                          {.srand = options.srand});
  diagnostics.AddAll(minibatches);
  const double mean = diagnostics.Total().MeanWithPenalty();
  return std::isfinite(mean) ? mean : -std::numeric_limits<double>::infinity();
}

void AskForCompanions(const Network& network, std::string_view suffix, Request& request) {
  for (NodeIndexes companion : std::vector(request.outputs)) {
    companion.name += suffix;
    if (network.FindNode(companion.name) != Network::kNone &&
        std::ranges::count(request.outputs, companion.name, &NodeIndexes::name) == 0) {
      request.outputs.push_back(std::move(companion));
    }
  }
}

Network WithFreshStatistics(Device device, Network network,
                            const std::vector<Minibatch>& minibatches, int srand) {
  if (!HasBatchNorm(network)) return network;
  ZeroStatistics(network);
  Diagnostics diagnostics(device, std::move(network), {.store_statistics = true, .srand = srand});
  diagnostics.AddAll(minibatches);
  return diagnostics.network().Download();
}

}  // namespace

void CombineOptions::Bind(Options& options) {
  options.Bind("max-objective-evaluations", max_objective_evaluations,
               "With more models than this, only some averages are tried");
  modes.Bind(options);
  options.Bind("srand", srand, "The seed of dropout");
}

Network CombineModels(Device device, Network newest, const std::vector<std::string>& names,
                      const MinibatchTable& examples, const CombineOptions& options) {
  std::vector<Minibatch> minibatches;
  examples.ForEach(newest,
                   [&](Minibatch& minibatch) { minibatches.push_back(std::move(minibatch)); });
  Require(!minibatches.empty(), "{}: there are no examples", examples.specifier());
  return CombineModels(device, std::move(newest), names, examples.specifier(),
                       std::move(minibatches), options);
}

Network CombineModels(Device device, Network newest, const std::vector<std::string>& names,
                      std::string_view origin, std::vector<Minibatch> minibatches,
                      const CombineOptions& options) {
  Require(options.max_objective_evaluations > 0, "--max-objective-evaluations must be positive");
  Network average = std::move(newest);
  const double first_score = Evaluate(device, average, minibatches, options);
  SharedValues shared(average);
  Network best = average;
  double best_score = first_score;
  int best_count = 1;
  const int stride = CeilDivide(Size(names), options.max_objective_evaluations);
  for (int count = 2; count <= Size(names); ++count) {
    const std::string& name = names[count - 1];
    Network next = ReadModel(name);
    const float weight = 1.0F / static_cast<float>(count);
    Scale(average, 1 - weight);
    WithContext(name, [&] { AddScaled(average, next, weight); });
    shared.Compare(next);
    shared.RestoreIn(average);
    if ((count - 1) % stride != 0 && count != Size(names)) continue;
    const double score = Evaluate(device, average, minibatches, options);
    LogVerbose(1, "The average of {} models scores {:g}", count, score);
    if (score <= best_score) continue;
    best = average;
    best_score = score;
    best_count = count;
  }
  Require(
      std::isfinite(best_score),
      "{}: no average has a finite objective: the model {} has diverged, or no frame has a label",
      origin, names.front());
  Log("Combining {} nnets, objective function changed from {:g} to {:g}", best_count, first_score,
      best_score);
  for (Minibatch& minibatch : minibatches) {
    AskForCompanions(best, options.companion_suffix, minibatch.request);
  }
  return WithFreshStatistics(device, std::move(best), minibatches, options.srand);
}

}  // namespace jebena
