// A whole training, as one of its workers runs it. An iteration is a range of steps, at whose end
// the model is measured; nothing starts afresh there.
#pragma once

#include <string>

#include "train/fit/schedule.h"
#include "train/loader/dataset.h"
#include "train/trainer.h"

namespace jebena {

struct FitOptions {
  void Bind(Options& options);
  void Validate() const;

  // Self-repair must see the units as they are now, and not as they were over the whole run.
  TrainerOptions trainer{
      .natural_gradient_period = 8, .other_stats_scale = 0.98F, .print_interval = 1'000'000'000};
  ScheduleOptions schedule;
  int epochs = 4;
  int minibatch_size = 32;
  int initial_minibatch_size = 0;
  double frames_per_iteration = 400'000;
  int iterations = 0;
  int first_iteration = 1;
  int max_models_combine = 10;
  bool keep_models = false;
  double checkpoint_interval = 600;
  int loader_threads = 0;
  // See CombineOptions.
  std::string companion_suffix;
};

struct FitData {
  const Dataset& train;
  const Dataset* valid = nullptr;
};

// Trains until `folder` has final.raw, from its checkpoint if it has one. Throws after a
// StopRequest, once it has made a checkpoint.
void Fit(Device device, Collective* hosts, Network network, const FitData& data,
         const std::string& folder, const FitOptions& options);

}  // namespace jebena
