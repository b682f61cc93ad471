#include "cudamatrix/cpu/host-buffer.h"

#include <sys/mman.h>

#include <new>

#include "base/integers.h"

namespace jebena::cpu {

HostBuffer::HostBuffer(size_t bytes) {
  constexpr size_t kCacheLine = 64;
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t alignment = bytes >= 2 * kHugePage ? kHugePage : kCacheLine;
  data_.reset(std::aligned_alloc(alignment, RoundUp(bytes, alignment)));
  if (!data_) throw std::bad_alloc();
  // GEMMs walk down columns, which touches a new small page at every row. Only a hint.
  if (alignment == kHugePage) madvise(data_.get(), bytes - bytes % kHugePage, MADV_HUGEPAGE);
}

std::shared_ptr<HostBuffer> HostBuffer::DerivedFrom(const CuSubMatrix& source, const Form& form,
                                                    size_t bytes,
                                                    const std::function<void(void*)>& make,
                                                    Keep keep) {
  auto& owner = *static_cast<HostBuffer*>(source.buffer());
  const std::lock_guard lock(owner.deriving_);
  const std::tuple key(source.offset(), source.rows(), source.cols(), form);
  if (const auto known = owner.derived_.find(key); known != owner.derived_.end())
    return known->second;
  auto derived = std::make_shared<HostBuffer>(bytes);
  make(derived->data());
  if (owner.is_frozen_ || keep == Keep::kUntilWritten) owner.derived_.emplace(key, derived);
  return derived;
}

}  // namespace jebena::cpu
