// Times LF-MMI training of a production network, with no files in the way. train_speed_torch.py has
// the same TDNN-F.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "cli/program.h"
#include "cudamatrix/device/device.h"
#include "cudamatrix/launch-tally.h"
#include "speed/chain-workload.h"
#include "train/trainer.h"

namespace jebena {
namespace {

using Clock = std::chrono::steady_clock;
using Lengths = ChainWorkload::Lengths;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Settings {
  DeviceOptions device;
  std::string network = "tdnn-f";
  Shape shape;
  int steps = 48;
  int natural_gradient_period = 8;  // As in nnet-fit.
};

// It goes round a few minibatches that are made beforehand, since random numbers are slow.
class Training {
 public:
  Training(const Settings& settings, Lengths lengths)
      : device_(OpenDevice(settings.device)),
        workload_(backend(), settings.network, settings.shape),
        options_(TrainerOptionsFor(settings.network)) {
    options_.natural_gradient_period = settings.natural_gradient_period;
    const int count = lengths == Lengths::kFixed ? 1 : CeilDivide(settings.steps, 2);
    while (Size(minibatches_) < count) minibatches_.push_back(workload_.Next(lengths));
  }

  [[nodiscard]] Backend& backend() const { return *device_.backend; }
  [[nodiscard]] bool FellBackToFloat(const Settings& settings) const {
    return device_.precision == Precision::kFloat && settings.device.precision != "f32";
  }

  // Returns the frames, without their context.
  double Run(int steps) {
    if (!trainer_)
      trainer_.emplace(Device{backend(), device_.precision}, workload_.network(), options_);
    double frames = 0;
    for (int step = 0; step < steps; ++step) {
      Minibatch& minibatch = minibatches_[next_++ % minibatches_.size()];
      trainer_->Train(minibatch);
      frames += kSubsampling * Size(minibatch.request.outputs.front().indexes);
    }
    backend().Synchronize();
    return frames;
  }

  void Finish() {
    Network trained = trainer_->Snapshot();
    RequireNoDivergence(trained);
  }

 private:
  OpenedDevice device_;
  ChainWorkload workload_;
  TrainerOptions options_;
  std::vector<Minibatch> minibatches_;
  size_t next_ = 0;
  std::optional<Trainer> trainer_;
};

// Three times as many steps go first: natural gradient starts eagerly, and graphs settle.
void PrintSteps(const Settings& settings) {
  for (const auto& [name, lengths] :
       {std::pair("fixed", Lengths::kFixed), {"mixed", Lengths::kMixed}}) {
    Training training(settings, lengths);
    if (training.FellBackToFloat(settings))
      return fmt::print("Jebena   {:5} is not on this device\n", settings.device.precision);
    training.Run(3 * settings.steps);
    const Clock::time_point start = Clock::now();
    const double frames = training.Run(settings.steps);
    const double seconds = SecondsSince(start);
    fmt::print("Jebena   {:5}{:9}{:9.1f} ms a step{:11.0f} frames/s\n", settings.device.precision,
               name, 1e3 * seconds / settings.steps, frames / seconds);
  }
}

// From putting the network on the device to having the model back.
void PrintWholeTraining(const Settings& settings) {
  constexpr int kTimesTheSteps = 25;
  const int steps = kTimesTheSteps * settings.steps;
  Training training(settings, Lengths::kMixed);
  LaunchTally tally{.busy_seconds = 0};
  training.backend().set_tally(&tally);
  const Clock::time_point start = Clock::now();
  const double frames = training.Run(steps);
  training.Finish();
  const double seconds = SecondsSince(start);
  training.backend().set_tally(nullptr);
  const double busy = tally.busy_seconds.value_or(0);
  fmt::print("A whole training of {} steps took {:.1f} s, at {:.0f} frames/s. {}\n", steps, seconds,
             frames / seconds,
             busy > 0 ? fmt::format("The GPU was busy {:.0f}% of that time.", 100 * busy / seconds)
                      : "Only CUDA tells how long the device was busy.");
}

void PrintCostliestKernels(const Settings& settings) {
  constexpr size_t kShown = 20;
  constexpr int kEagerSteps = 12;  // Of natural gradient.
  constexpr int kSteps = 4;        // Its period.
  Training training(settings, Lengths::kFixed);
  training.Run(kEagerSteps);
  LaunchTally tally{.measures_time = true};
  training.backend().set_tally(&tally);
  training.Run(kSteps);
  training.backend().set_tally(nullptr);

  std::vector<std::pair<std::string, LaunchTally::Total>> totals(tally.totals.begin(),
                                                                 tally.totals.end());
  std::ranges::sort(totals, std::greater(), [](const auto& named) { return named.second.seconds; });
  fmt::print("{:28}{:>10}{:>10}{:>8}\n", "Per step, each awaited", "launches", "ms", "GB/s");
  for (const auto& [name, total] : std::span(totals).first(std::min(kShown, totals.size()))) {
    fmt::print("{:28}{:10.1f}{:10.3f}{:8.0f}\n", name, static_cast<double>(total.launches) / kSteps,
               1e3 * total.seconds / kSteps,
               1e-9 * static_cast<double>(total.bytes) / total.seconds);
  }
}

}  // namespace
}  // namespace jebena

int main(int argc, char** argv) {
  jebena::Program program("Time LF-MMI training.", "train-speed --device=cuda --precision=bf16");
  jebena::Settings settings;
  settings.device.Bind(program.options());
  settings.shape.Bind(program.options());
  program.options().Bind("network", settings.network, jebena::kNetworkNames);
  program.options().Bind("steps", settings.steps, "Minibatches to time");
  program.options().Bind("natural-gradient-period", settings.natural_gradient_period,
                         "As nnet-fit's; 0 measures in every step, as nnet-train does");
  const auto& measure = program.Option<std::string>(
      "measure", "steps", "steps, of fixed and of mixed lengths; a whole training; or kernels");

  return program.Run(argc, argv, [&] {
    const jebena::Shape& shape = settings.shape;
    jebena::Require(std::min({shape.layers, shape.sequences, shape.frames, settings.steps}) > 0,
                    "--layers, --minibatch-size, --frames and --steps must be positive");
    if (measure == "training") return jebena::PrintWholeTraining(settings);
    if (measure == "kernels") return jebena::PrintCostliestKernels(settings);
    jebena::Require(measure == "steps", "--measure: expected steps, training or kernels");
    jebena::PrintSteps(settings);
  });
}
