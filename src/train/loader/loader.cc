#include "train/loader/loader.h"

namespace jebena {

Loader::Loader(const Dataset& dataset, Sampler& sampler, Sharding sharding, int64_t first_step,
               int threads)
    : dataset_(dataset),
      sampler_(sampler),
      sharding_(sharding),
      depth_(2 * threads + 2),
      next_to_take_(first_step),
      next_to_begin_(first_step) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

Loader::~Loader() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

Shard Loader::Next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return begun_.contains(next_to_take_); });
  std::future<Shard> shard = std::move(begun_.extract(next_to_take_++).mapped());
  lock.unlock();
  changed_.notify_all();
  return shard.get();
}

void Loader::Work() {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    changed_.wait(lock, [&] { return abandoned_ || next_to_begin_ < next_to_take_ + depth_; });
    if (abandoned_ || next_to_begin_ >= sampler_.steps()) return;
    std::packaged_task<Shard()> task([this, draws = sampler_.At(next_to_begin_)] {
      Shard shard{.sequences = Size(draws)};
      for (const Draw& draw : draws) shard.frames += draw.chunk.frames;
      const std::vector<Draw> own = ShardOf(draws, sharding_.rank, sharding_.workers);
      if (!own.empty()) shard.minibatch = dataset_.Load(own);
      return shard;
    });
    begun_[next_to_begin_++] = task.get_future();
    lock.unlock();
    changed_.notify_all();
    task();
  }
}

}  // namespace jebena
