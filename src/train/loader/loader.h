// Threads that make one worker's shards, a few steps ahead of the training. Each makes a whole
// shard from the seeds of its examples, so their number changes nothing.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "train/loader/dataset.h"
#include "train/loader/sampler.h"

namespace jebena {

struct Shard {
  std::optional<Minibatch> minibatch;  // A small minibatch leaves some workers without.
  // Of all workers.
  int sequences = 0;
  int64_t frames = 0;
};

class Loader {
 public:
  struct Sharding {
    int rank = 0;
    int workers = 1;
  };

  // While this lives, nothing else may call the sampler's At().
  Loader(const Dataset& dataset, Sampler& sampler, Sharding sharding, int64_t first_step,
         int threads);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader();

  // Of the next step, which must exist. What a thread has thrown comes out here, in its turn.
  Shard Next();

 private:
  void Work();

  const Dataset& dataset_;
  Sampler& sampler_;
  Sharding sharding_;
  int depth_;  // The most steps that are begun and not yet taken.

  std::mutex mutex_;
  std::condition_variable changed_;
  int64_t next_to_take_;
  int64_t next_to_begin_;
  std::map<int64_t, std::future<Shard>> begun_;
  bool abandoned_ = false;
  std::vector<std::jthread> threads_;  // Last: they use the rest.
};

}  // namespace jebena
