#include "train/trainer.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/options.h"
#include "base/random.h"
#include "base/text.h"
#include "cudamatrix/profile-range.h"
#include "nnet/components/linear-map.h"
#include "nnet/components/tensors.h"
#include "train/optimizer/orthonormal.h"
#include "train/optimizer/sgd.h"

namespace jebena {
namespace {

const TrainerOptions& Checked(const TrainerOptions& options) {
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

Network Prepared(Network network, const TrainerOptions& options) {
  if (options.zero_component_stats) ZeroStatistics(network);
  return network;
}

// A rate of 0 freezes a component, unless the whole network has it for a pass of constraints alone.
bool IsFrozen(const Component& component, const Network& network) {
  const auto is_trained = [](const NamedComponent& named) {
    return named.component->update() && named.component->update()->learning_rate != 0;
  };
  const std::optional<UpdateSettings>& update = component.update();
  return update && update->learning_rate == 0 &&
         (update->learning_rate_factor == 0 || std::ranges::any_of(network.components, is_trained));
}

}  // namespace

void TrainerOptions::Bind(Options& options) {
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

Trainer::Trainer(Device device, Network network, const TrainerOptions& options)
    : options_(Checked(options)),
      network_(device, Prepared(std::move(network), options)),
      computer_(network_),
      optimizer_(
          std::make_unique<Sgd>(network_, SgdOptions{options.momentum, options.max_param_change})),
      statistics_decay_(device.backend, Access::kReadOnly),
      log_(options.print_interval),
      backstitch_phase_(Random(DeriveSeed(options.srand, "backstitch"))
                            .Integer(0, options.backstitch_interval - 1)) {
  Vector decay;
  for (const NamedComponent& named : network_.network().components) {
    decay.push_back(named.component->GetTraits().is_batch_norm ? options.batchnorm_stats_scale : 1);
  }
  statistics_decay_.Assign(network_.tensors().statistics().PerChunk(decay));
}

void Trainer::Train(Minibatch& minibatch) {
  const ProfileRange range(network_.backend(), "training step");
  const size_t earlier_reports = reports_.size();
  AskForGradient(minibatch.request);
  if (!weight_check_.Admits(computer_, minibatch)) return;
  const float l2_scale = static_cast<float>(minibatch.sequences) * options_.l2_regularize_factor;
  const float back = options_.backstitch_scale;
  if (back > 0 && minibatches_ % options_.backstitch_interval == backstitch_phase_) {
    ForwardAndBackward(minibatch, Learning::kFrozen, "");
    Update({.scale = -back});
    ConstrainWeights();
    ForwardAndBackward(minibatch, Learning::kOn, "_backstitch");
    Update({.scale = 1 + back, .l2_scale = l2_scale / (1 + back)});
  } else {
    ForwardAndBackward(minibatch, Learning::kOn, "");
    Update({.l2_scale = l2_scale});
    ConstrainWeights();
  }
  CountPadding();
  DecayBatchNormStatistics();
  ++minibatches_;
  Report(network_.backend().IsAsynchronous() ? earlier_reports : reports_.size());
}

void Trainer::AskForGradient(Request& request) const {
  request.with_gradient = true;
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

void Trainer::ForwardAndBackward(const Minibatch& minibatch, Learning learning,
                                 std::string_view suffix) {
  RunForward(computer_, minibatch,
             {.seed = Seed("components"),
              .store_statistics = options_.store_component_stats,
              .is_first_minibatch = minibatches_ == 0});
  Gradient& gradient = optimizer_->BeginStep(learning);
  std::vector<std::string> names;
  for (const NodeIndexes& output : minibatch.request.outputs) names.push_back(output.name);
  for (const auto& objective : minibatch.objectives) {
    const ProfileRange range(network_.backend(), "objective");
    reports_.emplace_back([this, names, suffix, origin = minibatch.origin, number = minibatches_,
                           result = objective->Evaluate(computer_, Seed("objective"))] {
      const Evaluation evaluation = result();
      if (!evaluation.warning.empty()) Warn("{}: {}", origin, evaluation.warning);
      for (const auto& [output, score] : evaluation.scores) {
        if (!std::isfinite(score.total)) {
          throw EarlierMinibatchError(
              "{}: training has diverged: the objective of {} is {}; try a lower learning rate",
              origin, Quote(names[output]), score.total);
        }
        log_.Add(names[output] + std::string(suffix), number, score);
      }
    });
  }
  computer_.Backward(gradient);
}

void Trainer::Update(const StepOptions& step) {
  reports_.emplace_back([is_finite = optimizer_->Step(step)] {
    if (!is_finite()) Warn("The parameter change is not finite; dropping this minibatch");
  });
}

void Trainer::Report(size_t count) {
  for (size_t i = 0; i < count; ++i) reports_[i]();
  reports_.erase(reports_.begin(), reports_.begin() + static_cast<ptrdiff_t>(count));
}

void Trainer::DecayBatchNormStatistics() {
  const CuSubMatrix& sums = network_.tensors().statistics().chunks();
  network_.backend().Run(op::MultiplyAdd(sums, sums, statistics_decay_.view()));
}

// The constraint converges fast, so one minibatch in four is enough for each matrix.
void Trainer::ConstrainWeights() {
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

void Trainer::CountPadding() {
  const Computation& computation = computer_.plans().current();
  for (const Computation::Port& input : computation.inputs()) {
    const int slots = computation.plan().layouts[input.vertex].size();
    input_rows_ += int64_t{slots} * computation.sequences();
    valid_input_rows_ += computation.flags().Of(input.vertex, 0, slots).count;
  }
}

void Trainer::LogPadding() const {
  if (valid_input_rows_ == input_rows_) return;
  const double valid = static_cast<double>(valid_input_rows_) / static_cast<double>(input_rows_);
  const int64_t plans = computer_.plans().plans_made();
  Log("{} minibatches took {} plan{}; {:.1f}% of the input rows were padded or masked.",
      minibatches_, plans, plans == 1 ? "" : "s", 100 * (1 - valid));
}

bool Trainer::HasLearned() {
  Report(reports_.size());
  return log_.HasWeight();
}

Network Trainer::Finish() {
  Report(reports_.size());
  weight_check_.LogMaskedRows();
  log_.PrintTotalStats();
  optimizer_->LogSummary();
  LogPadding();
  computer_.ReleaseMemory();
  return network_.Download();
}

Network TrainOnePass(Device device, Network network, const MinibatchTable& examples,
                     const TrainerOptions& options) {
  Trainer trainer(device, std::move(network), options);
  examples.ForEach(trainer.network(), [&](Minibatch& minibatch) { trainer.Train(minibatch); });
  if (!trainer.HasLearned()) {
    throw NothingDoneError("{}: there is no labelled frame", examples.specifier());
  }
  Network trained = trainer.Finish();
  for (NamedComponent& named : trained.components) {
    Require(
        IsFinite(*named.component),
        "{}: training has diverged: component {} holds NaN or infinity; try a lower learning rate",
        examples.specifier(), Quote(named.name));
  }
  return trained;
}

}  // namespace jebena
