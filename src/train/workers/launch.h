// How a program comes to be one of several workers.
#pragma once

#include <functional>
#include <span>

#include "base/options.h"
#include "train/workers/collective.h"

namespace jebena {

struct LaunchOptions {
  void Bind(Options& options);

  int workers = 1;
  bool mpi = false;
};

// Calls `work` in this process, with the other workers if there are any, and returns 0. Or else
// starts the workers as copies of this program, with its `arguments`, and returns their exit
// status. `gpus` says how many there are to compute on, or 0.
int RunAsWorkers(const LaunchOptions& options, std::span<char* const> arguments,
                 const std::function<int()>& gpus, const std::function<void(Collective*)>& work);

}  // namespace jebena
