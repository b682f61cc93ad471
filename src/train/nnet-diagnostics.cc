#include "train/nnet-diagnostics.h"

#include "base/error.h"
#include "base/log.h"
#include "base/options.h"
#include "base/random.h"
#include "train/frame-objective.h"

namespace jebena {

Diagnostics::Diagnostics(Device device, Network network, const DiagnosticsOptions& options)
    : options_(options), network_(device, std::move(network)), computer_(network_) {}

void Diagnostics::Add(const Minibatch& minibatch) {
  if (!weight_check_.Admits(computer_, minibatch)) return;
  RunForward(computer_, minibatch,
             {.seed = DeriveSeed(options_.srand, minibatches_),
              .store_statistics = options_.store_statistics,
              .is_first_minibatch = minibatches_ == 0});
  ++minibatches_;
  for (const auto& objective : minibatch.objectives) {
    const Evaluation evaluation = objective->Evaluate(computer_, options_.srand)();
    if (!evaluation.warning.empty()) Warn("{}: {}", minibatch.origin, evaluation.warning);
    for (const auto& [output, score] : evaluation.scores) {
      OutputScores& scores = outputs_[minibatch.request.outputs[output].name];
      scores.name = objective->Name();
      scores.objective += score;
      const auto* frames = dynamic_cast<const FrameObjective*>(objective.get());
      if (frames != nullptr && options_.compute_accuracy) {
        frames->AddAccuracy(computer_, scores.accuracy);
      }
    }
  }
}

void Diagnostics::AddAll(std::span<const Minibatch> minibatches) {
  for (const Minibatch& minibatch : minibatches) {
    WithContext(minibatch.origin, [&] { Add(minibatch); });
  }
}

ScoresByOutput Diagnostics::Objectives() const {
  ScoresByOutput objectives;
  for (const auto& [name, scores] : outputs_) objectives[name] = scores.objective;
  return objectives;
}

ScoresByOutput Diagnostics::Accuracies() const {
  ScoresByOutput accuracies;
  for (const auto& [name, scores] : outputs_) {
    for (const Score& of_class : scores.accuracy) accuracies[name] += of_class;
  }
  return accuracies;
}

Score Diagnostics::Total() const {
  Score total;
  for (const auto& [name, scores] : outputs_) total += scores.objective;
  return total;
}

void Diagnostics::PrintTotalStats() const {
  weight_check_.LogMaskedRows();
  for (const auto& [name, scores] : outputs_) {
    Log("Overall {} for '{}' is {} per frame, over {:g} frames.", scores.name, name,
        scores.objective.Describe(), scores.objective.weight);
    if (scores.accuracy.empty()) continue;
    Score accuracy;
    std::string per_class;
    for (const Score& score : scores.accuracy) {
      accuracy += score;
      per_class += fmt::format("{:g} ", score.weight != 0 ? score.Mean() : -1);
    }
    Log("Overall accuracy for '{}' is {:g} per frame, over {:g} frames.", name, accuracy.Mean(),
        accuracy.weight);
    if (!options_.compute_per_dim_accuracy) continue;
    Log("Overall per-dim accuracy vector for '{}' is [ {}] per frame, over {:g} frames.", name,
        per_class, accuracy.weight);
  }
}

void ScoringModes::Bind(Options& options) {
  options.Bind("batchnorm-test-mode", batchnorm_test_mode, "Score with stored statistics");
  options.Bind("dropout-test-mode", dropout_test_mode, "Score without dropout");
}

Network ScoringModes::Apply(Network network) const {
  if (batchnorm_test_mode) SetBatchNormMode(network, Mode::kTest);
  if (dropout_test_mode) SetDropoutMode(network, Mode::kTest);
  return network;
}

void LogScores(Device device, Network network, const MinibatchTable& examples,
               const DiagnosticsOptions& options) {
  Diagnostics diagnostics(device, std::move(network), options);
  examples.ForEach(diagnostics.network().network(),
                   [&](const Minibatch& minibatch) { diagnostics.Add(minibatch); });
  if (diagnostics.Total().weight == 0) {
    throw NothingDoneError("{}: there is no labelled frame", examples.specifier());
  }
  diagnostics.PrintTotalStats();
}

}  // namespace jebena
