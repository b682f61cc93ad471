// One run of training. The optimizer starts afresh with it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/options.h"
#include "train/minibatch-table.h"
#include "train/objective-log.h"
#include "train/optimizer/optimizer.h"

namespace jebena {

struct TrainerOptions {
  void Bind(Options& options);

  float momentum = 0;
  float max_param_change = 2;
  float l2_regularize_factor = 1;
  float batchnorm_stats_scale = 0.8F;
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

class Trainer {
 public:
  Trainer(Device device, Network network, const TrainerOptions& options);

  // The network as it was given.
  [[nodiscard]] const Network& network() const { return network_.network(); }

  // An asynchronous device must not run out of work, so there the results of a minibatch are
  // logged when the next has been queued. This and the next two throw if an objective is not
  // finite.
  void Train(Minibatch& minibatch);

  // Whether any minibatch had any weight.
  [[nodiscard]] bool HasLearned();

  // Logs the totals, and returns the trained network.
  [[nodiscard]] Network Finish();

 private:
  void AskForGradient(Request& request) const;
  // Adds to the gradient. `suffix` follows each output's name in the log.
  void ForwardAndBackward(const Minibatch& minibatch, Learning learning, std::string_view suffix);
  void Update(const StepOptions& step);
  // Waits for the oldest `count` results.
  void Report(size_t count);
  void DecayBatchNormStatistics();
  void ConstrainWeights();
  void CountPadding();
  void LogPadding() const;
  [[nodiscard]] uint64_t Seed(std::string_view purpose) const;

  TrainerOptions options_;
  DeviceNetwork network_;
  Computer computer_;
  std::unique_ptr<Optimizer> optimizer_;
  CuMatrix statistics_decay_;  // Per chunk.
  WeightCheck weight_check_;
  ObjectiveLog log_;
  std::vector<Future<void>> reports_;  // Each logs one result.
  int backstitch_phase_;
  int64_t minibatches_ = 0;
  int64_t input_rows_ = 0;
  int64_t valid_input_rows_ = 0;
};

// One pass over a table. Throws if it has nothing to learn from, or if the result is not finite.
Network TrainOnePass(Device device, Network network, const MinibatchTable& examples,
                     const TrainerOptions& options);

}  // namespace jebena
