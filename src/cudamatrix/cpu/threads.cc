#include "cudamatrix/cpu/threads.h"

#include <omp.h>

#include <algorithm>
#include <exception>

#include "base/integers.h"

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace jebena::cpu {
namespace {

// Tiny derivatives are common, and x86 can be a hundred times slower on subnormal numbers.
class FlushSubnormals {
#ifdef __SSE2__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace

Threads::Threads(int count) : count_(count > 0 ? count : omp_get_num_procs()) {}

void Threads::SplitErased(int size, int grain, int64_t cost,
                          const std::function<void(int, int)>& work) const {
  constexpr int64_t kLeastCostPerThread = 1 << 14;
  const int64_t grains = CeilDivide(size, grain);
  const auto parts =
      static_cast<int>(std::min({int64_t{count_}, grains, size * cost / kLeastCostPerThread}));
  if (parts <= 1) {
    [[maybe_unused]] const FlushSubnormals flush;
    work(0, size);
    return;
  }
  const auto cut = [&](int part) {
    return static_cast<int>(std::min<int64_t>(grains * part / parts * grain, size));
  };
  std::exception_ptr failure;  // One that left the team would end the process without a message.
  // The team keeps one size, or OpenMP would stop and start threads between operations.
#pragma omp parallel for num_threads(count_) schedule(static, 1)
  for (int part = 0; part < parts; ++part) {
    [[maybe_unused]] const FlushSubnormals flush;
    try {
      work(cut(part), cut(part + 1));
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace jebena::cpu
