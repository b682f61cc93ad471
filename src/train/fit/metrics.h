// The figures of an iteration, and the line of JSON that docs/cluster.md describes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/json.h"
#include "train/minibatch.h"
#include "train/workers/workers.h"

namespace jebena {

// What the steps of an iteration add up to.
struct IterationTotals {
  void Sync(StateArchive& archive);

  int64_t frames = 0;
  double seconds = 0;
  double loader_wait_seconds = 0;
};

// By the data that they are of.
struct ModelScores {
  std::map<std::string, ScoresByOutput> objectives;
  std::map<std::string, ScoresByOutput> accuracies;
};

// The sums over all workers, which must all call this.
ScoresByOutput SumScores(Workers& workers, const Network& network, const ScoresByOutput& own);

// Adds the scores in test mode on a sample, of which each worker has a part.
void Measure(Device device, Workers& workers, Network network, const std::string& data,
             const std::vector<Minibatch>& sample, ModelScores& scores);

struct IterationMetrics {
  // `previous` is the model of the iteration before.
  void Compare(const Network& previous, const Network& network);
  [[nodiscard]] std::string Line() const;

  int iteration = 0;
  int iterations = 0;
  int64_t step = 0;
  int minibatch_size = 0;
  float learning_rate = 0;
  std::optional<float> dropout;
  IterationTotals totals;
  ModelScores scores;
  // By component.
  JsonValue change;
  JsonValue relative_change;
};

struct RunPlan {
  [[nodiscard]] std::string Line() const;

  int64_t parameters = 0;
  int utterances = 0;
  int64_t frames = 0;
  int64_t steps = 0;
  int iterations = 0;
};

std::string FinalMetricsLine(const ModelScores& scores);

}  // namespace jebena
