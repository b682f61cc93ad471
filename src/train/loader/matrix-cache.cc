#include "train/loader/matrix-cache.h"

namespace jebena {
namespace {

// Several times the utterances of a sampler's pool.
constexpr size_t kCapacity = size_t{192} << 20;

size_t BytesOf(const GeneralMatrix& matrix) {
  constexpr size_t kBookkeeping = 512;
  const SparseMatrix* sparse = matrix.sparse();
  return kBookkeeping + (sparse != nullptr
                             ? sparse->elements().size_bytes() + sparse->row_starts().size_bytes()
                             : sizeof(float) * matrix.rows() * matrix.cols());
}

}  // namespace

MatrixCache::Pointer MatrixCache::Read(const std::string& location) {
  std::unique_lock lock(mutex_);
  if (const auto known = by_location_.find(location); known != by_location_.end()) {
    entries_.splice(entries_.begin(), entries_, known->second);
    return entries_.front().matrix;
  }
  lock.unlock();
  Pointer matrix = std::make_shared<const GeneralMatrix>(ReadObject<GeneralMatrix>(location));
  lock.lock();
  if (by_location_.contains(location)) return matrix;  // Another thread was quicker.

  // The newest stays, however large it is.
  for (; bytes_ > kCapacity; entries_.pop_back()) {
    bytes_ -= entries_.back().bytes;
    by_location_.erase(entries_.back().location);
  }
  entries_.push_front({location, matrix, BytesOf(*matrix)});
  by_location_[location] = entries_.begin();
  bytes_ += entries_.front().bytes;
  return matrix;
}

}  // namespace jebena
