// The training step, which nnet-train and nnet-fit share.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/options.h"
#include "train/minibatch-table.h"
#include "train/objective-log.h"
#include "train/optimizer/adamw.h"
#include "train/padding-tally.h"
#include "train/workers/workers.h"

namespace jebena {

struct TrainerOptions {
  void Bind(Options& options);

  std::string optimizer = "sgd";
  AdamwOptions adamw;
  bool rematerialize = false;
  float momentum = 0;
  float max_param_change = 2;
  int natural_gradient_period = 0;  // See Preconditioner.
  float l2_regularize_factor = 1;
  float batchnorm_stats_scale = 0.8F;
  float other_stats_scale = 1;  // Those that self-repair reads.
  float backstitch_scale = 0;
  int backstitch_interval = 1;
  bool zero_component_stats = true;
  bool store_component_stats = true;
  int print_interval = 100;
  int srand = 0;
  std::optional<int> min_deriv_time;
  std::optional<int> max_deriv_time;
  std::optional<int> max_deriv_time_relative;
};

// What all workers agree on for one step.
struct GlobalStep {
  int sequences = 0;  // Of all shards.
  float rate = 1;     // Multiplies the learning rates.
  std::optional<float> dropout;
  float max_change_scale = 1;  // Multiplies the limits.
};

class Trainer {
 public:
  // With `hosts` it is one of several, which all start from the same network.
  Trainer(Device device, Network network, const TrainerOptions& options,
          Collective* hosts = nullptr);

  [[nodiscard]] Workers& workers() { return workers_; }

  // Without the values of its parameters.
  [[nodiscard]] const Network& network() const { return network_.network(); }

  // An asynchronous device must not run out of work, so there the results of a minibatch are
  // logged when the next has been queued. This and all that follow throw if an objective is not
  // finite.
  void Train(Minibatch& minibatch);

  // The same for this worker's shard of a minibatch, which may be null. The gradients are summed.
  void TrainShard(Minibatch* shard, const GlobalStep& step);

  // This worker's, since the last call.
  [[nodiscard]] ScoresByOutput TakeScores();

  // The network as it is now. All workers must call it, and go on from the mean of their
  // statistics.
  [[nodiscard]] Network Snapshot();
  // One more copy of that.
  [[nodiscard]] Network Download() const { return network_.Download(); }

  void Sync(StateScope scope, StateArchive& archive);

  // Whether any minibatch had any weight.
  [[nodiscard]] bool HasLearned();

  // Logs the totals, and frees the optimizer. Only the network remains to be asked for.
  void Finish();

 private:
  void AskForGradient(Request& request) const;
  [[nodiscard]] bool Admits(Minibatch& minibatch);
  void Step(const Minibatch* shard, const GlobalStep& step);
  // `suffix` follows each output's name in the log.
  void ComputeGradient(const Minibatch* shard, Learning learning, std::string_view suffix);
  Gradient& ForwardAndBackward(const Minibatch& minibatch, Learning learning,
                               std::string_view suffix);
  void EndUpdate();
  // Waits for the oldest `count` results.
  void Report(size_t count);
  void DecayStatistics();
  void ConstrainWeights();
  // Of this step: the same on all workers, and different on each.
  [[nodiscard]] uint64_t Seed(std::string_view purpose) const;
  [[nodiscard]] uint64_t OwnSeed(std::string_view purpose) const;

  TrainerOptions options_;
  Workers workers_;
  DeviceNetwork network_;
  Computer computer_;
  std::unique_ptr<Optimizer> optimizer_;
  CuMatrix statistics_decay_;  // Per chunk.
  WeightCheck weight_check_;
  ObjectiveLog log_;
  ScoresByOutput recent_scores_;
  PaddingTally padding_;
  std::vector<Future<void>> reports_;  // Each logs one result.
  int backstitch_phase_;
  int64_t minibatches_ = 0;
};

// Throws if a component is not finite.
void RequireNoDivergence(Network& trained);

// One pass over a table. Throws if it has nothing to learn from, or if the result is not finite.
// The model holds neither momentum nor natural gradient's estimates, so each pass starts those
// afresh.
Network TrainOnePass(Device device, Network network, const MinibatchTable& examples,
                     const TrainerOptions& options);

}  // namespace jebena
