#include "train/workers/launch.h"

#include <algorithm>

#include "base/log.h"
#include "train/workers/workers.h"

namespace jebena {
namespace {

// Fewer workers than were asked for still train on the same minibatches.
int CountLocalWorkers(int wanted, int gpus) {
  if (gpus > 0 && gpus < wanted) {
    Log("Starting one worker for each GPU: {} in place of {}", gpus, wanted);
    wanted = gpus;
  }
  try {
    if (wanted > 1) LoadMpi();
    return wanted;
  } catch (const Error& error) {
    Warn("One worker does the work of {}, for lack of {}", wanted, error.what());
    return 1;
  }
}

// The last setting of an option counts, so these go after the user's.
std::vector<std::string> WorkerCommand(std::span<char* const> arguments) {
  std::vector<std::string> command(arguments.begin(), arguments.end());
  const auto end_of_options =
      std::find_if(command.begin() + 1, command.end(),
                   [](const auto& word) { return word == "--" || !word.starts_with("--"); });
  command.insert(end_of_options, {"--workers=1", "--mpi=true", "--print-args=false"});
  return command;
}

}  // namespace

void LaunchOptions::Bind(Options& options) {
  options.Bind("workers", workers, "Processes to start on this machine; at most one for each GPU");
  options.Bind("mpi", mpi, "This process is one of the workers that srun or mpirun has started");
}

int RunAsWorkers(const LaunchOptions& options, std::span<char* const> arguments,
                 const std::function<int()>& gpus, const std::function<void(Collective*)>& work) {
  constexpr int kMaxWorkers = 1024;
  Require(options.workers >= 1 && options.workers <= kMaxWorkers,
          "--workers must be from 1 to {}, found {}", kMaxWorkers, options.workers);
  Require(!options.mpi || options.workers == 1, "give --workers or --mpi, not both");
  const int workers = options.workers > 1 ? CountLocalWorkers(options.workers, gpus()) : 1;
  if (workers > 1) return LoadMpi().RunLocally(workers, WorkerCommand(arguments));
  const std::unique_ptr<Collective> hosts = options.mpi ? LoadMpi().Join() : nullptr;
  work(hosts.get());
  return 0;
}

}  // namespace jebena
