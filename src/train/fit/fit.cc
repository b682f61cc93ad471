#include "train/fit/fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "base/log.h"
#include "nnet/model/model-info.h"
#include "nnet/model/raw-model.h"
#include "train/combine.h"
#include "train/fit/checkpoint-timer.h"
#include "train/fit/metrics.h"
#include "train/fit/run-folder.h"
#include "train/fit/stop-request.h"
#include "train/loader/loader.h"

namespace jebena {
namespace {

// The frames of the samples that measure a model, or choose the final one.
constexpr int64_t kMaxSample = 50'000;
constexpr int64_t kMinValidSample = 10'000;
constexpr int64_t kMinCombineSample = 20'000;

constexpr int kMinIterations = 10;  // So that a report has curves, however little data.

double CpuSeconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// Each component keeps its factor, and the schedule gives each step the rest.
Network WithUnitRate(Network network) {
  SetLearningRate(network, 1);
  return network;
}

SamplerOptions SamplerOptionsOf(const FitOptions& options) {
  return {
      options.epochs,
      options.initial_minibatch_size > 0 ? options.initial_minibatch_size : options.minibatch_size,
      options.minibatch_size, DeriveSeed(options.trainer.srand, "data")};
}

class Training {
 public:
  Training(Device device, Collective* hosts, Network network, const FitData& data,
           const std::string& folder, const FitOptions& options)
      : device_(device),
        options_(options),
        data_(data),
        schedule_(options.schedule),
        sampler_(data.train.index(), data.train.inputs(), SamplerOptionsOf(options)),
        iterations_(CountIterations()),
        previous_(network),
        trainer_(device, WithUnitRate(std::move(network)), options.trainer, hosts),
        workers_(trainer_.workers()),
        folder_(folder, device.backend, workers_),
        iteration_(options.first_iteration - 1),
        step_(EndOf(iteration_)) {}

  void Complete() {
    if (folder_.HasModel("final")) return Log("{} exists already", folder_.ModelFile("final"));
    if (folder_.LoadCheckpoint(SyncFunction()) && workers_.is_leader()) {
      Log("Resuming at step {} of {}", step_, sampler_.steps());
    }
    if (WritesMetricsOf(0)) {
      folder_.AppendMetrics(RunPlan{ParameterCount(previous_), data_.train.index().size(),
                                    sampler_.frames_per_pass(), sampler_.steps(), iterations_}
                                .Line());
    }
    LoadSamples();
    Train();
    Finish();
  }

 private:
  [[nodiscard]] int64_t TotalFrames() const {
    return sampler_.frames_per_pass() * sampler_.passes();
  }

  [[nodiscard]] int CountIterations() const {
    if (options_.iterations > 0) return options_.iterations;
    const double wanted =
        std::ceil(static_cast<double>(TotalFrames()) / options_.frames_per_iteration);
    return static_cast<int>(
        std::min(std::max<double>(wanted, kMinIterations), static_cast<double>(sampler_.steps())));
  }

  [[nodiscard]] int64_t EndOf(int64_t iteration) const {
    return iteration * sampler_.steps() / iterations_;
  }

  // The newest models that may be averaged: at most those of the later half.
  [[nodiscard]] int CombinedCount() const {
    return std::min(options_.max_models_combine, CeilDivide(iterations_, 2));
  }

  // Whether this worker is to write the line of that iteration. The plan's is line 0.
  [[nodiscard]] bool WritesMetricsOf(int64_t iteration) const {
    const int64_t line = std::max<int64_t>(iteration + 1 - options_.first_iteration, 0);
    return workers_.is_leader() && line >= folder_.metrics_lines();
  }

  // A hundredth of an iteration, which keeps measuring cheap beside training.
  [[nodiscard]] int64_t SampleFrames(int64_t least) const {
    return std::clamp(TotalFrames() / iterations_ / 100, least, kMaxSample);
  }

  void LoadSamples() {
    samples_["train"] = data_.train.LoadSample(sampler_.Sample(SampleFrames(1), Variation::kPlain),
                                               workers_.rank(), workers_.size());
    if (data_.valid == nullptr) return;
    const Sampler sampler(data_.valid->index(), data_.valid->inputs(), SamplerOptionsOf(options_));
    samples_["valid"] =
        data_.valid->LoadSample(sampler.Sample(SampleFrames(kMinValidSample), Variation::kPlain),
                                workers_.rank(), workers_.size());
  }

  [[nodiscard]] int LoaderThreads() const {
    constexpr int kForGpu = 4;
    if (options_.loader_threads > 0) return options_.loader_threads;
    return device_.backend.IsAsynchronous() ? kForGpu : 1 + device_.backend.threads() / 8;
  }

  void Train() {
    const StopRequest stop_request;
    Loader loader(data_.train, sampler_, {workers_.rank(), workers_.size()}, step_,
                  LoaderThreads());
    CheckpointTimer timer(options_.checkpoint_interval);
    Stopwatch stopwatch;
    while (iteration_ < iterations_) {
      if (step_ < EndOf(iteration_ + 1)) Step(loader);
      totals_.seconds += stopwatch.Lap();
      const bool ends_iteration = step_ == EndOf(iteration_ + 1);
      if (ends_iteration) EndIteration();

      // One worker's signal, or clock, decides for all.
      const bool is_due =
          iteration_ == iterations_ || timer.IsDue() || (ends_iteration && timer.IsAffordable());
      std::array<double, 2> votes = {StopRequest::IsPending() ? 1.0 : 0.0,
                                     workers_.is_leader() && is_due ? 1.0 : 0.0};
      workers_.Sum(votes);
      const auto [stops, saves] = votes;
      if (stops + saves > 0) timer.Time([&] { folder_.SaveCheckpoint(step_, SyncFunction()); });
      Require(stops == 0, "stopped by a signal, with a checkpoint at step {} of {}", step_,
              sampler_.steps());
    }
  }

  void Step(Loader& loader) {
    Stopwatch wait;
    Shard shard = loader.Next();
    totals_.loader_wait_seconds += wait.Lap();
    totals_.frames += shard.frames;
    const double progress = sampler_.Progress(step_++);
    step_cpu_seconds_ -= CpuSeconds(CLOCK_THREAD_CPUTIME_ID);
    trainer_.TrainShard(shard.minibatch ? &*shard.minibatch : nullptr,
                        {shard.sequences, schedule_.LearningRate(progress),
                         schedule_.Dropout(progress), schedule_.MaxChangeScale(progress)});
    step_cpu_seconds_ += CpuSeconds(CLOCK_THREAD_CPUTIME_ID);
  }

  void EndIteration() {
    const int64_t last_step = std::max<int64_t>(step_ - 1, 0);
    const double progress = sampler_.Progress(last_step);
    IterationMetrics metrics{.iteration = static_cast<int>(++iteration_),
                             .iterations = iterations_,
                             .step = step_,
                             .minibatch_size = sampler_.MinibatchSize(last_step),
                             .learning_rate = schedule_.LearningRate(progress),
                             .dropout = schedule_.Dropout(progress),
                             .totals = std::exchange(totals_, {})};
    const ScoresByOutput own_scores = trainer_.TakeScores();
    Record(trainer_.Snapshot(), metrics);
    // A large network leaves room for few copies, so this one makes way for the one that is
    // measured.
    previous_ = {};
    metrics.scores = MeasureOnSamples([&] { return trainer_.Download(); });
    previous_ = trainer_.Download();
    metrics.scores.objectives["jobs"] = SumScores(workers_, previous_, own_scores);
    if (WritesMetricsOf(iteration_)) folder_.AppendMetrics(metrics.Line());
  }

  void Record(Network network, IterationMetrics& metrics) {
    RequireNoDivergence(network);
    SetLearningRate(network, metrics.learning_rate);
    const bool may_be_combined = iteration_ > iterations_ - CombinedCount();
    if ((workers_.is_leader() && may_be_combined) ||
        (options_.keep_models && WritesMetricsOf(iteration_))) {
      folder_.WriteModel(std::to_string(iteration_), network);
    }
    if (WritesMetricsOf(iteration_)) metrics.Compare(previous_, network);
  }

  ModelScores MeasureOnSamples(const std::function<Network()>& copy_of_network) {
    ModelScores scores;
    for (const auto& [data, sample] : samples_)
      Measure(device_, workers_, copy_of_network(), data, sample, scores);
    return scores;
  }

  // The leader averages the models, and all measure the result.
  void Finish() {
    trainer_.Finish();
    if (workers_.is_leader()) folder_.WriteModel("combined", Combine());
    workers_.Barrier();
    const ModelScores scores =
        MeasureOnSamples([&] { return ReadModel(folder_.ModelFile("combined")); });
    if (WritesMetricsOf(iterations_ + 1)) folder_.AppendMetrics(FinalMetricsLine(scores));
    if (workers_.is_leader()) folder_.RenameModel("combined", "final");
    Log("Worker {} took {:.1f} s of CPU time, of which its own thread spent {:.1f} s in steps",
        workers_.rank(), CpuSeconds(CLOCK_PROCESS_CPUTIME_ID), step_cpu_seconds_);
  }

  // Batch-norm's statistics are gathered anew, on data like that which it was trained on.
  Network Combine() {
    std::vector<std::string> files;
    for (int i = iterations_; Size(files) < CombinedCount() && folder_.HasModel(std::to_string(i));
         --i) {
      files.push_back(folder_.ModelFile(std::to_string(i)));
    }
    Require(!files.empty(), "{} is missing", folder_.ModelFile(std::to_string(iterations_)));
    Network newest = ReadModel(files.front());
    if (files.size() == 1 && !HasBatchNorm(newest)) return newest;
    const std::vector<Draw> sample =
        sampler_.Sample(SampleFrames(kMinCombineSample), Variation::kAugmented);
    return CombineModels(
        device_, std::move(newest), files, data_.train.index().file(),
        data_.train.LoadSample(sample, 0, 1),
        {.srand = options_.trainer.srand, .companion_suffix = options_.companion_suffix});
  }

  RunFolder::SyncState SyncFunction() {
    return [this](StateScope scope, StateArchive& archive) {
      if (scope == StateScope::kShared) {
        const std::string plan = fmt::format("{}-steps,{}-iterations,srand={}", sampler_.steps(),
                                             iterations_, options_.trainer.srand);
        std::string saved = plan;
        archive.Sync(saved);
        archive.Sync(step_);
        archive.Sync(iteration_);
        Require(saved == plan && iteration_ >= 0 && iteration_ <= iterations_ &&
                    step_ >= EndOf(iteration_) &&
                    step_ <= std::min(EndOf(iteration_ + 1), sampler_.steps()),
                "it is of another training: {}, and now {}", saved, plan);
        totals_.Sync(archive);
        archive.Sync(previous_);
        Require(std::ranges::equal(previous_.components, trainer_.network().components, {},
                                   &NamedComponent::name, &NamedComponent::name),
                "it is of another network or optimizer");
      }
      trainer_.Sync(scope, archive);
    };
  }

  Device device_;
  const FitOptions& options_;
  FitData data_;
  TrainingSchedule schedule_;
  Sampler sampler_;
  int iterations_;
  Network previous_;  // At the end of the last iteration.
  Trainer trainer_;
  Workers& workers_;
  RunFolder folder_;
  std::map<std::string, std::vector<Minibatch>> samples_;  // This worker's part of each.

  // How many are done.
  int64_t iteration_;
  int64_t step_;
  IterationTotals totals_;
  double step_cpu_seconds_ = 0;
};

}  // namespace

void FitOptions::Bind(Options& options) {
  options.Bind("epochs", epochs, "Passes over the data, at all speeds");
  options.Bind("minibatch-size", minibatch_size, "Examples in a step, of all workers together");
  options.Bind("initial-minibatch-size", initial_minibatch_size,
               "If not 0, the size rises evenly from this");
  schedule.Bind(options);
  options.Bind("frames-per-iteration", frames_per_iteration,
               "About the most frames between two measurements of the model");
  options.Bind("iterations", iterations, "If not 0, their number, in place of that");
  options.Bind("first-iteration", first_iteration,
               "Of those, for a model that has been through the others");
  options.Bind("max-models-combine", max_models_combine,
               "The most of the last iterations' models that the final one may be an average of");
  options.Bind("keep-models", keep_models, "Write the model of every iteration");
  options.Bind("checkpoint-interval", checkpoint_interval,
               "The most seconds between two checkpoints");
  options.Bind("loader-threads", loader_threads,
               "Of each worker; by default 1 on a CPU, and 4 for a GPU");
  options.Bind(
      "natural-gradient-period", trainer.natural_gradient_period,
      "After 100 steps, its statistics are taken on one in so many; 0 is as in nnet-train");
  trainer.Bind(options);
}

void FitOptions::Validate() const {
  constexpr int kLimit = 1'000'000;
  constexpr int kMaxThreads = 1024;
  const auto require_within = [](std::string_view name, double value, double low, double high) {
    Require(value >= low && value <= high, "--{} must be from {} to {}, found {}", name, low, high,
            value);
  };
  require_within("epochs", epochs, 1, kLimit);
  require_within("minibatch-size", minibatch_size, 1, kLimit);
  require_within("initial-minibatch-size", initial_minibatch_size, 0, minibatch_size);
  require_within("iterations", iterations, 0, kLimit);
  require_within("first-iteration", first_iteration, 1, iterations + 1);
  require_within("max-models-combine", max_models_combine, 1, kLimit);
  require_within("natural-gradient-period", trainer.natural_gradient_period, 0, kLimit);
  require_within("loader-threads", loader_threads, 0, kMaxThreads);
  Require(frames_per_iteration >= 1, "--frames-per-iteration must be positive");
  Require(checkpoint_interval >= 0, "--checkpoint-interval cannot be negative");
  const TrainingSchedule checked(schedule);
}

void Fit(Device device, Collective* hosts, Network network, const FitData& data,
         const std::string& folder, const FitOptions& options) {
  Training(device, hosts, std::move(network), data, folder, options).Complete();
}

}  // namespace jebena
