#include "train/loader/sampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace jebena {
namespace {

constexpr int kMinibatchesPerPool = 32;
// An utterance's chunks share a pool, which must be large enough to part them.
constexpr int kMinChunksPerPool = 5000;

void SortLongestFirst(std::vector<Draw>& draws) {
  std::ranges::stable_sort(draws, std::greater(),
                           [](const Draw& draw) { return draw.chunk.frames; });
}

}  // namespace

Sampler::Sampler(const DataIndex& index, const Inputs& inputs, const SamplerOptions& options)
    : index_(index), inputs_(inputs), options_(options) {
  for (int utterance = 0; utterance < index.size(); ++utterance) {
    const UtteranceSize& size = index.SizeOf(utterance);
    counts_.push_back(inputs.CountExamples(size, SeedOf(utterance)));
    examples_per_pass_ += counts_.back();
    frames_per_pass_ += inputs.Frames(size.length);
  }
  PlanPools();
}

void Sampler::PlanPools() {
  const int64_t passes = int64_t{options_.epochs} * inputs_.passes_per_epoch();
  const bool has_chunks = examples_per_pass_ > index_.size();
  const auto capacity = [&](int size) {
    return int64_t{size} * std::max(kMinibatchesPerPool, has_chunks ? kMinChunksPerPool / size : 0);
  };
  // The last pool has the full size.
  const int64_t ramp =
      passes * examples_per_pass_ - std::min(examples_per_pass_, capacity(options_.minibatch_size));
  int64_t step = 0;
  for (int pass = 0; pass < passes; ++pass) {
    for (int64_t first = 0; first < examples_per_pass_; first += pools_.back().examples) {
      const int64_t done = pass * examples_per_pass_ + first;
      const double weight =
          done >= ramp ? 1 : static_cast<double>(done) / static_cast<double>(ramp);
      const auto size = static_cast<int>(
          std::lround(std::lerp(options_.initial_minibatch_size, options_.minibatch_size, weight)));
      const auto examples = static_cast<int>(std::min(capacity(size), examples_per_pass_ - first));
      step += pools_.emplace_back(Pool{step, pass, first, examples, size}).Steps();
    }
  }
}

const Sampler::Pool& Sampler::PoolOf(int64_t step) const {
  return std::ranges::upper_bound(pools_, step, {}, &Pool::first_step)[-1];
}

int64_t Sampler::ExamplesBefore(int64_t step) const {
  const Pool& pool = PoolOf(step);
  return pool.pass * examples_per_pass_ + pool.first_example +
         (step - pool.first_step) * pool.examples / pool.Steps();
}

double Sampler::Progress(int64_t step) const {
  return static_cast<double>(ExamplesBefore(step)) /
         static_cast<double>(std::max<int64_t>(ExamplesBefore(steps() - 1), 1));
}

uint64_t Sampler::SeedOf(int utterance) const { return DeriveSeed(options_.seed, utterance); }

std::vector<int> Sampler::Shuffled(uint64_t seed) const {
  std::vector<int> order(index_.size());
  std::iota(order.begin(), order.end(), 0);
  Random(seed).Shuffle(order);
  return order;
}

std::vector<Draw> Sampler::Cut(int utterance, int pass, Variation variation) const {
  return inputs_.Cut(index_.SizeOf(utterance), {utterance, pass, SeedOf(utterance), variation});
}

void Sampler::BeginPass(int pass) {
  pass_ = pass;
  order_ = Shuffled(DeriveSeed(DeriveSeed(options_.seed, "pass"), pass));
  ends_.resize(order_.size());
  std::transform_inclusive_scan(order_.begin(), order_.end(), ends_.begin(), std::plus(),
                                [&](int utterance) -> int64_t { return counts_[utterance]; });
}

// An utterance may have examples on both sides of a pool's edge.
void Sampler::FillPool(const Pool& pool) {
  if (pool.pass != pass_) BeginPass(pool.pass);
  pool_ = &pool;
  draws_.clear();
  for (auto end = std::ranges::upper_bound(ends_, pool.first_example); Size(draws_) < pool.examples;
       ++end) {
    std::vector<Draw> own = Cut(order_[end - ends_.begin()], pass_, Variation::kAugmented);
    const auto left = static_cast<int>(*end - pool.first_example - Size(draws_));
    std::copy_n(std::move_iterator(own.end() - left), std::min(left, pool.examples - Size(draws_)),
                std::back_inserter(draws_));
  }
  Random random(DeriveSeed(DeriveSeed(options_.seed, "pool"), pool.first_step));
  random.Shuffle(draws_);
  SortLongestFirst(draws_);
  minibatch_order_.resize(pool.Steps());
  std::iota(minibatch_order_.begin(), minibatch_order_.end(), 0);
  random.Shuffle(minibatch_order_);
}

std::vector<Draw> Sampler::At(int64_t step) {
  const Pool& pool = PoolOf(step);
  if (&pool != pool_) FillPool(pool);
  const int first = minibatch_order_[step - pool.first_step] * pool.minibatch_size;
  const auto begin = draws_.begin() + first;
  return {begin, begin + std::min(pool.minibatch_size, pool.examples - first)};
}

// A long utterance gives only some of its chunks, so that a few cannot fill the sample.
std::vector<Draw> Sampler::Sample(int64_t frames, Variation variation) const {
  constexpr int kChunksPerUtterance = 32;  // Unless there are too few utterances for that.
  const int most_each =
      std::max<int>(kChunksPerUtterance, static_cast<int>(frames / index_.size()));
  Random random(DeriveSeed(options_.seed, "sample"));
  std::vector<Draw> draws;
  for (const int utterance : Shuffled(random.Word())) {
    std::vector<Draw> own = Cut(utterance, 0, variation);
    random.Shuffle(own);
    for (int i = 0; i < std::min(Size(own), most_each) && frames > 0; ++i) {
      frames -= own[i].chunk.frames;
      draws.push_back(std::move(own[i]));
    }
    if (frames <= 0) break;
  }
  SortLongestFirst(draws);
  return draws;
}

std::vector<Draw> ShardOf(std::span<const Draw> draws, int rank, int workers) {
  std::vector<Draw> shard;
  for (int i = rank; i < Size(draws); i += workers) shard.push_back(draws[i]);
  return shard;
}

}  // namespace jebena
