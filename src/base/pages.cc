#include "base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

namespace jebena {

void ZeroAndRelease(std::span<float> values) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  std::ranges::fill(values, 0.0F);
  void* first = values.data();
  size_t bytes = values.size_bytes();
  if (std::align(page, page, first, bytes) != nullptr)
    madvise(first, bytes - bytes % page, MADV_DONTNEED);
}

}  // namespace jebena
