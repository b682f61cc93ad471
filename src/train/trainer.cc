#include "train/trainer.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/options.h"
#include "base/random.h"
#include "base/text.h"
#include "cudamatrix/capture-scope.h"
#include "cudamatrix/profile-range.h"
#include "cudamatrix/strand.h"
#include "nnet/components/linear-map.h"
#include "nnet/components/tensors.h"
#include "train/optimizer/orthonormal.h"
#include "train/optimizer/sgd.h"

namespace jebena {
namespace {

const TrainerOptions& Checked(const TrainerOptions& options) {
  Require(options.optimizer == "sgd" || options.optimizer == "adamw",
          "--optimizer: expected sgd or adamw, found {}", Quote(options.optimizer));
  Require(options.optimizer == "sgd" || (options.momentum == 0 && options.backstitch_scale == 0),
          "--momentum and --backstitch-training-scale need --optimizer=sgd");
  options.adamw.Validate();
  Require(options.momentum >= 0 && options.momentum < 1,
          "--momentum must be at least 0 and below 1");
  Require(options.max_param_change >= 0, "--max-param-change cannot be negative");
  Require(options.l2_regularize_factor >= 0, "--l2-regularize-factor cannot be negative");
  Require(options.batchnorm_stats_scale >= 0 && options.batchnorm_stats_scale <= 1,
          "--batchnorm-stats-scale must be from 0 to 1");
  Require(options.backstitch_scale >= 0, "--backstitch-training-scale cannot be negative");
  Require(options.backstitch_scale == 0 || options.momentum == 0,
          "--backstitch-training-scale and --momentum exclude each other");
  Require(options.backstitch_interval > 0, "--backstitch-training-interval must be positive");
  Require(options.print_interval > 0, "--print-interval must be positive");
  return options;
}

std::unique_ptr<Optimizer> MakeOptimizer(const DeviceNetwork& network,
                                         const TrainerOptions& options) {
  if (options.optimizer == "adamw") return std::make_unique<Adamw>(network, options.adamw);
  return std::make_unique<Sgd>(network, SgdOptions{options.momentum, options.max_param_change,
                                                   options.natural_gradient_period});
}

Network Prepared(Network network, const TrainerOptions& options) {
  if (options.zero_component_stats) ZeroStatistics(network);
  return network;
}

// A rate of 0 freezes a component, unless the whole network has it for a pass of constraints alone.
bool IsFrozen(const Component& component, const Network& network) {
  const auto is_trained = [](const NamedComponent& named) { return named.component->IsTrained(); };
  return component.update() && !component.IsTrained() &&
         (component.update()->learning_rate_factor == 0 ||
          std::ranges::any_of(network.components, is_trained));
}

}  // namespace

void TrainerOptions::Bind(Options& options) {
  options.Bind("optimizer", optimizer, "sgd, with natural gradient and max-change; or adamw");
  adamw.Bind(options);
  options.Bind("rematerialize", rematerialize,
               "Keep few activations, and compute the others again in the backward pass");
  options.Bind("momentum", momentum, "The fraction of each change that carries over to the next");
  options.Bind("max-param-change", max_param_change,
               "The largest change of all parameters per minibatch; 0 for no limit");
  options.Bind("l2-regularize-factor", l2_regularize_factor,
               "Multiplies each l2-regularize; 1 / jobs when models are averaged");
  options.Bind("batchnorm-stats-scale", batchnorm_stats_scale,
               "The fraction of batch-norm statistics that outlasts a minibatch");
  options.Bind("backstitch-training-scale", backstitch_scale,
               "The size of a step against the gradient, before each real one");
  options.Bind("backstitch-training-interval", backstitch_interval,
               "Use backstitch on one minibatch in this many");
  options.Bind("zero-component-stats", zero_component_stats, "Clear stored statistics first");
  options.Bind("store-component-stats", store_component_stats,
               "Gather statistics; batch-norm and self-repair need them");
  options.Bind("print-interval", print_interval, "Log the objective after this many minibatches");
  options.Bind("srand", srand, "The seed of dropout and every other random choice");
  options.Bind("optimization.min-deriv-time", min_deriv_time, "Zero all derivatives before this t");
  options.Bind("optimization.max-deriv-time", max_deriv_time, "Zero all derivatives after this t");
  options.Bind("optimization.max-deriv-time-relative", max_deriv_time_relative,
               "The same, counted from the last output; it takes precedence");
}

Trainer::Trainer(Device device, Network network, const TrainerOptions& options, Collective* hosts)
    : options_(Checked(options)),
      workers_(device.backend, hosts),
      network_(device, Prepared(std::move(network), options)),
      computer_(network_),
      optimizer_(MakeOptimizer(network_, options)),
      statistics_decay_(device.backend, Access::kReadOnly),
      log_(options.print_interval),
      backstitch_phase_(Random(DeriveSeed(options.srand, "backstitch"))
                            .Integer(0, options.backstitch_interval - 1)) {
  Vector decay;
  for (const NamedComponent& named : network_.network().components) {
    decay.push_back(named.component->GetTraits().is_batch_norm ? options.batchnorm_stats_scale
                                                               : options.other_stats_scale);
  }
  statistics_decay_.Assign(network_.tensors().statistics().PerChunk(decay));
}

void Trainer::Train(Minibatch& minibatch) {
  const ProfileRange range(network_.backend(), "training step");
  if (Admits(minibatch)) Step(&minibatch, {.sequences = minibatch.sequences});
}

void Trainer::TrainShard(Minibatch* shard, const GlobalStep& step) {
  const ProfileRange range(network_.backend(), "training step");
  if (step.dropout) network_.SetDropoutProportion(*step.dropout);
  Step(shard != nullptr && Admits(*shard) ? shard : nullptr, step);
}

bool Trainer::Admits(Minibatch& minibatch) {
  AskForGradient(minibatch.request);
  return weight_check_.Admits(computer_, minibatch);
}

// Uploads and downloads cut it into three graphs: the forward pass, the objective, and the rest.
void Trainer::Step(const Minibatch* shard, const GlobalStep& step) {
  const CaptureScope capture(network_.backend());
  const size_t earlier_reports = reports_.size();
  const float l2_scale = static_cast<float>(step.sequences) * options_.l2_regularize_factor;
  const float back = options_.backstitch_scale;
  if (back > 0 && minibatches_ % options_.backstitch_interval == backstitch_phase_) {
    // Both passes have one seed, and so the same dropout.
    ComputeGradient(shard, Learning::kFrozen, "");
    optimizer_->Step(
        {.rate = step.rate, .max_change_scale = step.max_change_scale, .scale = -back});
    ConstrainWeights();
    EndUpdate();
    ComputeGradient(shard, Learning::kOn, "_backstitch");
    optimizer_->Step({.rate = step.rate,
                      .max_change_scale = step.max_change_scale,
                      .scale = 1 + back,
                      .l2_scale = l2_scale / (1 + back)});
  } else {
    ComputeGradient(shard, Learning::kOn, "");
    optimizer_->Step(
        {.rate = step.rate, .max_change_scale = step.max_change_scale, .l2_scale = l2_scale});
    ConstrainWeights();
  }
  if (shard != nullptr) padding_.Add(computer_.plans().current());
  DecayStatistics();
  EndUpdate();
  ++minibatches_;
  Report(network_.backend().IsAsynchronous() ? earlier_reports : reports_.size());
}

// Each worker preconditions its own gradient: summing natural gradient's statistics would take
// collectives inside the backward pass. The sum follows that pass, since on CPUs an overlap would
// need a core of its own.
void Trainer::ComputeGradient(const Minibatch* shard, Learning learning, std::string_view suffix) {
  const Gradient& gradient = shard != nullptr ? ForwardAndBackward(*shard, learning, suffix)
                                              : optimizer_->BeginStep(learning);
  workers_.Sum(gradient.tensors().parameters().chunks());
  // A sum would multiply the momentum that these carry over.
  if (network_.HasTrainedStatistics()) workers_.Average(gradient.tensors().statistics().chunks());
}

void Trainer::AskForGradient(Request& request) const {
  request.with_gradient = true;
  request.rematerializes = options_.rematerialize;
  request.min_deriv_time = options_.min_deriv_time;
  request.max_deriv_time = options_.max_deriv_time;
  if (!options_.max_deriv_time_relative) return;
  int last = -kMaxTime;
  for (const NodeIndexes& output : request.outputs) {
    for (const Index& index : output.indexes) last = std::max(last, index.t);
  }
  request.max_deriv_time =
      last + std::clamp(*options_.max_deriv_time_relative, -4 * kMaxTime, 4 * kMaxTime);
}

Gradient& Trainer::ForwardAndBackward(const Minibatch& minibatch, Learning learning,
                                      std::string_view suffix) {
  RunForward(computer_, minibatch,
             {.seed = OwnSeed("components"),
              .store_statistics = options_.store_component_stats,
              .is_first_minibatch = minibatches_ == 0});
  std::vector<std::string> names;
  for (const NodeIndexes& output : minibatch.request.outputs) names.push_back(output.name);
  for (const auto& objective : minibatch.objectives) {
    const ProfileRange range(network_.backend(), "objective");
    reports_.emplace_back([this, names, suffix, origin = minibatch.origin, number = minibatches_,
                           result = objective->Evaluate(computer_, OwnSeed("objective"))] {
      const Evaluation evaluation = result();
      if (!evaluation.warning.empty()) Warn("{}: {}", origin, evaluation.warning);
      for (const auto& [output, score] : evaluation.scores) {
        if (!std::isfinite(score.total)) {
          throw EarlierMinibatchError(
              "{}: training has diverged: the objective of {} is {}; try a lower learning rate",
              origin, Quote(names[output]), score.total);
        }
        log_.Add(names[output] + std::string(suffix), number, score);
        if (suffix.empty()) recent_scores_[names[output]] += score;
      }
    });
  }
  Gradient& gradient = optimizer_->BeginStep(learning);
  computer_.Backward(gradient);
  return gradient;
}

void Trainer::EndUpdate() {
  reports_.emplace_back([is_finite = optimizer_->EndStep()] {
    if (!is_finite()) Warn("The parameter change is not finite; dropping this minibatch");
  });
}

void Trainer::Report(size_t count) {
  for (size_t i = 0; i < count; ++i) reports_[i]();
  reports_.erase(reports_.begin(), reports_.begin() + static_cast<ptrdiff_t>(count));
}

void Trainer::DecayStatistics() {
  const CuSubMatrix& sums = network_.tensors().statistics().chunks();
  network_.backend().Run(op::MultiplyAdd(sums, sums, statistics_decay_.view()));
}

// The constraint converges fast, so one minibatch in four is enough for each matrix.
void Trainer::ConstrainWeights() {
  const StrandScope strands(network_.backend());
  Random random(Seed("orthonormal"));
  for (int c = 0; c < network_.num_components(); ++c) {
    const LinearMap* map = AsLinearMap(&network_.component(c));
    if (map == nullptr || map->orthonormal_constraint() == 0) continue;
    if (random.Chance(0.25) && !IsFrozen(network_.component(c), network_.network())) {
      ConstrainOrthonormal(network_.backend(), network_.tensors().Of(map->weights()),
                           map->orthonormal_constraint());
    }
  }
}

uint64_t Trainer::Seed(std::string_view purpose) const {
  return DeriveSeed(DeriveSeed(options_.srand, purpose), minibatches_);
}

uint64_t Trainer::OwnSeed(std::string_view purpose) const {
  return workers_.is_leader() ? Seed(purpose) : DeriveSeed(Seed(purpose), workers_.rank());
}

ScoresByOutput Trainer::TakeScores() {
  Report(reports_.size());
  return std::exchange(recent_scores_, {});
}

Network Trainer::Snapshot() {
  // The activations make room for it. A GPU's stay, since its graphs have their addresses.
  if (!network_.backend().IsAsynchronous()) computer_.ReleaseMemory();
  workers_.Average(network_.tensors().statistics().chunks());
  return network_.Download();
}

void Trainer::Sync(StateScope scope, StateArchive& archive) {
  Report(reports_.size());
  if (scope == StateScope::kShared) {
    archive.Sync(minibatches_);
    archive.Sync(network_.tensors().parameters().chunks());
  } else {
    archive.Sync(network_.tensors().statistics().chunks());
    archive.Sync(recent_scores_);
  }
  optimizer_->Sync(scope, archive);
}

bool Trainer::HasLearned() {
  Report(reports_.size());
  return log_.HasWeight();
}

void Trainer::Finish() {
  Report(reports_.size());
  computer_.ReleaseMemory();
  const std::unique_ptr<Optimizer> optimizer = std::move(optimizer_);
  if (!workers_.is_leader()) return;
  weight_check_.LogMaskedRows();
  log_.PrintTotalStats();
  optimizer->LogSummary();
  padding_.LogPadding(computer_.plans());
}

void RequireNoDivergence(Network& trained) {
  for (NamedComponent& named : trained.components) {
    Require(IsFinite(*named.component),
            "training has diverged: component {} holds NaN or infinity; try a lower learning rate",
            Quote(named.name));
  }
}

Network TrainOnePass(Device device, Network network, const MinibatchTable& examples,
                     const TrainerOptions& options) {
  Trainer trainer(device, std::move(network), options);
  examples.ForEach(trainer.network(), [&](Minibatch& minibatch) { trainer.Train(minibatch); });
  if (!trainer.HasLearned()) {
    throw NothingDoneError("{}: there is no labelled frame", examples.specifier());
  }
  trainer.Finish();
  Network trained = trainer.Snapshot();
  WithContext(examples.specifier(), [&] { RequireNoDivergence(trained); });
  return trained;
}

}  // namespace jebena
