// The kernels, compiled in their CUDA dialect for the host. A group's threads are coroutines that
// take turns from barrier to barrier.
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <type_traits>
#include <utility>

#include "cudamatrix/cuda/mock/gpu.h"

namespace jebena::mock {
namespace {

constexpr unsigned kThreads = JEBENA_GPU_LANES * JEBENA_GPU_BAND;

using Context = std::array<void*, 5>;

// AddressSanitizer would take a jump for the unwinding of a stack that it does not know.
[[gnu::noinline, gnu::no_sanitize_address]] void Jump(Context& to) {
  __builtin_longjmp(to.data(), 1);
}

// swapcontext() would make a system call each time.
[[gnu::noinline, gnu::no_sanitize_address]] void Switch(Context& from, Context& to) {
  if (__builtin_setjmp(from.data()) == 0) Jump(to);
}

class Group {
 public:
  struct Index {
    unsigned x = 0;
  };

  void Run(unsigned number, const std::function<void()>& body) {
    block.x = number;
    body_ = &body;
    for (bool more = true; more;) {
      more = Resume(0);
      for (unsigned i = 1; i < kThreads; ++i) {
        if (Resume(i) != more) Demand(false, "all threads of a block come to each barrier");
      }
    }
  }

  void Barrier() {
    at_barrier_ = true;
    Yield();
  }

  Index block;
  Index thread;

 private:
  struct Thread {
    bool has_started = false;
    Context context;
    std::array<std::byte, 32 << 10> stack;
  };

  static void Loop();

  // Whether it has stopped at a barrier.
  bool Resume(unsigned i) {
    thread.x = i;
    std::exchange(threads_[i].has_started, true) ? Switch(scheduler_, threads_[i].context)
                                                 : Start(threads_[i]);
    return std::exchange(at_barrier_, false);
  }

  [[gnu::noinline]] void Start(Thread& fresh) {
    ucontext_t start;
    getcontext(&start);
    start.uc_stack = {.ss_sp = fresh.stack.data(), .ss_size = fresh.stack.size()};
    makecontext(&start, Loop, 0);
    if (__builtin_setjmp(scheduler_.data()) == 0) setcontext(&start);
  }

  void Yield() { Switch(threads_[thread.x].context, scheduler_); }

  std::array<Thread, kThreads> threads_{};
  Context scheduler_{};
  const std::function<void()>* body_ = nullptr;
  bool at_barrier_ = false;
};

Group running;

void Group::Loop() {
  while (true) {
    (*running.body_)();
    running.Yield();
  }
}

}  // namespace

// NOLINTBEGIN
#pragma GCC visibility push(hidden)
namespace device {
using std::abs, std::ceil, std::copysign, std::cos, std::exp, std::expm1, std::fabs, std::floor;
using std::fmax, std::fmin, std::isfinite, std::isinf, std::isnan, std::log, std::log1p, std::max;
using std::min, std::pow, std::sin, std::sqrt, std::tanh;
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(8) uint2 {
  unsigned x, y;
};
#define __CUDACC__
#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(...)
#define __syncthreads() running.Barrier()
#define blockIdx running.block
#define threadIdx running.thread
#define __umulhi(a, b) static_cast<unsigned>(uint64_t{a} * (b) >> 32)
#define __int_as_float(bits) std::bit_cast<float>(static_cast<int>(bits))
#define __float_as_int(value) std::bit_cast<int>(value)
#define __fmul_rn(a, b) ((a) * (b))
#define LANES JEBENA_GPU_LANES
#define BAND JEBENA_GPU_BAND
#include <kernels.cu>
}  // namespace device
#pragma GCC visibility pop
// NOLINTEND

namespace {

Work MakeWork(unsigned groups, std::function<void()> body, std::vector<const void*> memory) {
  return {[groups, body = std::move(body)] {
            for (unsigned number = 0; number < groups; ++number) running.Run(number, body);
          },
          std::move(memory)};
}

template <class T>
T Take(void**& arguments, std::vector<const void*>& memory) {
  T value;
  std::memcpy(&value, *arguments++, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  if constexpr (std::is_pointer_v<T>) memory.push_back(value);
  return value;
}

// Like CUDA, it copies the arguments by the sizes of the kernel's parameters.
template <class... Parameters>
Kernel Bind(void (*kernel)(Parameters...)) {
  return {[kernel](unsigned groups, void** arguments) {
    std::vector<const void*> memory;
    const std::function<void()> body = [kernel, ... values = Take<Parameters>(arguments, memory)] {
      kernel(values...);
    };
    return MakeWork(groups, body, memory);
  }};
}

}  // namespace

const Kernel* FindKernel(std::string_view name) {
  static const auto& kernels = *new std::map<std::string_view, Kernel>{
#include "kernel-table.inc"
  };
  const auto found = kernels.find(name);
  return found != kernels.end() ? &found->second : nullptr;
}

}  // namespace jebena::mock
