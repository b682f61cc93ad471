// The order of the data, as a pure function of the seed and the step, whatever the number of
// workers or threads. A checkpoint thus needs only the step, and each worker finds its own shard
// without asking another.
//
// Each pass shuffles the utterances. Their examples are taken in pools of some minibatches' worth.
// A pool is sorted by length, so that little is padding, and its minibatches are shuffled.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "train/loader/inputs.h"

namespace jebena {

struct SamplerOptions {
  int epochs = 1;
  // Of all workers together. The size rises evenly from the first to the second.
  int initial_minibatch_size = 1;
  int minibatch_size = 1;
  uint64_t seed = 0;
};

class Sampler {
 public:
  // Both must outlive this.
  Sampler(const DataIndex& index, const Inputs& inputs, const SamplerOptions& options);

  [[nodiscard]] int64_t steps() const { return pools_.back().first_step + pools_.back().Steps(); }
  // Without augmentation.
  [[nodiscard]] int64_t frames_per_pass() const { return frames_per_pass_; }
  [[nodiscard]] int passes() const { return pools_.back().pass + 1; }

  // From 0 at the first step to 1 at the last, by the examples that come before.
  [[nodiscard]] double Progress(int64_t step) const;
  // That of a full minibatch.
  [[nodiscard]] int MinibatchSize(int64_t step) const { return PoolOf(step).minibatch_size; }

  // The step's examples, longest first. It is quick when the steps come in order.
  [[nodiscard]] std::vector<Draw> At(int64_t step);

  // Examples of about so many frames in all, longest first, to measure a model on.
  [[nodiscard]] std::vector<Draw> Sample(int64_t frames, Variation variation) const;

 private:
  struct Pool {
    [[nodiscard]] int Steps() const { return CeilDivide(examples, minibatch_size); }

    int64_t first_step;
    int pass;
    int64_t first_example;  // Within the pass.
    int examples;
    int minibatch_size;
  };

  void PlanPools();
  [[nodiscard]] const Pool& PoolOf(int64_t step) const;
  [[nodiscard]] int64_t ExamplesBefore(int64_t step) const;
  [[nodiscard]] uint64_t SeedOf(int utterance) const;
  [[nodiscard]] std::vector<int> Shuffled(uint64_t seed) const;
  [[nodiscard]] std::vector<Draw> Cut(int utterance, int pass, Variation variation) const;
  void BeginPass(int pass);
  void FillPool(const Pool& pool);

  const DataIndex& index_;
  const Inputs& inputs_;
  SamplerOptions options_;
  std::vector<int> counts_;  // Of each utterance's examples.
  int64_t examples_per_pass_ = 0;
  int64_t frames_per_pass_ = 0;
  std::vector<Pool> pools_;

  // What At() has worked out last.
  int pass_ = -1;
  std::vector<int> order_;
  std::vector<int64_t> ends_;  // For each place in the order, the examples up to and with it.
  const Pool* pool_ = nullptr;
  std::vector<Draw> draws_;
  std::vector<int> minibatch_order_;
};

// Every `workers`-th example from `rank` on, so that the shards are about equally long.
std::vector<Draw> ShardOf(std::span<const Draw> draws, int rank, int workers);

}  // namespace jebena
