// Measures a network on examples, without training it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/options.h"
#include "train/minibatch-table.h"

namespace jebena {

struct DiagnosticsOptions {
  bool compute_accuracy = false;
  bool compute_per_dim_accuracy = false;
  bool store_statistics = false;
  int srand = 0;
};

class Diagnostics {
 public:
  // The network runs in the modes that it has.
  Diagnostics(Device device, Network network, const DiagnosticsOptions& options);

  [[nodiscard]] const DeviceNetwork& network() const { return network_; }

  void Add(const Minibatch& minibatch);
  // An error names the minibatch's origin.
  void AddAll(std::span<const Minibatch> minibatches);

  [[nodiscard]] ScoresByOutput Objectives() const;
  // Of the outputs that have one.
  [[nodiscard]] ScoresByOutput Accuracies() const;

  // Over all outputs.
  [[nodiscard]] Score Total() const;

  // Kaldi's scripts find these lines by the names of this function and this file.
  void PrintTotalStats() const;

 private:
  struct OutputScores {
    std::string_view name;  // Of the score.
    Score objective;
    std::vector<Score> accuracy;  // Per class.
  };

  DiagnosticsOptions options_;
  DeviceNetwork network_;
  Computer computer_;
  WeightCheck weight_check_;
  std::map<std::string, OutputScores> outputs_;
  int64_t minibatches_ = 0;
};

// The modes in which a network is scored.
struct ScoringModes {
  void Bind(Options& options);
  [[nodiscard]] Network Apply(Network network) const;

  bool batchnorm_test_mode = true;
  bool dropout_test_mode = true;
};

// Logs the scores of a whole table. Throws if it has nothing to score.
void LogScores(Device device, Network network, const MinibatchTable& examples,
               const DiagnosticsOptions& options);

}  // namespace jebena
