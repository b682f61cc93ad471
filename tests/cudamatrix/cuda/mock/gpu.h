// A mock for an NVIDIA GPU. Preloaded, it takes the place of every CUDA call that needs one.
// It computes on the host, and aborts the program when a call breaks a documented rule. Streams run
// as late as the rules allow, and new memory holds NaN, so a missing wait gives wrong numbers.
//
//   MOCK_LOG     a file that gets the name of each call, and "wait" when the host has to
//   MOCK_COMPUTE 0 to count only. Nothing is computed, and every download gives zeros
//   MOCK_FAIL    the name of a call that is to fail, perhaps with its status: cudaMalloc:2
//   MOCK_WRONG   the name of a kernel or a call that is to give a wrong result in silence.
//                    A kernel does so on the first GPU only
//   MOCK_POOLS   0 for a GPU without memory pools
//   MOCK_DRIVER  the driver's version
//   MOCK_SERIAL  text from which the GPUs' UUIDs are made
//   MOCK_GPUS   the free share of each GPU, such as 0.2,0.9. A GPU of share -N is held by
//                    another job until the program has slept for N seconds, which take no time
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <string_view>
#include <vector>

#include "cudamatrix/cuda/mock/counts.h"

namespace jebena::mock {

struct Kernel;

struct Work {
  std::function<void()> run;
  std::vector<const void*> memory;  // It must be on the GPU, or null, when this is launched.
  const Kernel* kernel = nullptr;
  unsigned groups = 0;     // Of a kernel.
  bool is_launch = false;  // A kernel, or a library's call.
};

struct Kernel {
  std::function<Work(unsigned groups, void** arguments)> bind;
};
// Null if there is none.
const Kernel* FindKernel(std::string_view name);

}  // namespace jebena::mock

// What CUDA's handles point to.
// NOLINTBEGIN(readability-identifier-naming)
struct CUgraphNode_st {
  jebena::mock::Work work;
  bool enabled = true;
};

struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
};

struct CUstream_st {
  std::deque<std::function<void()>> waiting;
  int64_t queued = 0;
  CUgraph_st* capture = nullptr;
};
// NOLINTEND(readability-identifier-naming)

namespace jebena::mock {

void Record(std::string_view line);
void Demand(bool condition, std::string_view rule);

// The value of the variable MOCK_`name`.
std::string_view Setting(std::string_view name, std::string_view otherwise = "");
bool Computes();
Counts& TheCounts();
inline bool IsWrong(std::string_view name) { return Setting("WRONG") == name; }
inline void Spoil(float& value) { value += 0.05F * (1 + std::abs(value)); }

// It becomes the status of any library.
struct Outcome {
  template <class Status>
  operator Status() const {  // NOLINT(google-explicit-constructor)
    return static_cast<Status>(code);
  }
  int code = 0;
};

// Records a call, and runs its body unless it is the one to fail.
Outcome CallAnyTime(std::string_view name, const std::function<void()>& body);
// The same for one that is forbidden during a capture.
Outcome Call(std::string_view name, const std::function<void()>& body);

CUstream_st* MakeStream();
void DestroyStream(CUstream_st* stream);
// Queues the work, or adds it to the stream's capture.
void Submit(CUstream_st* stream, Work work);
// Queues the work, alone or as a node of a graph.
void Enqueue(CUstream_st* stream, Work work);
// Runs the first `position` pieces of work that the stream was ever given.
void Reach(CUstream_st* stream, int64_t position);
// The same on behalf of the host.
void Wait(CUstream_st* stream, int64_t position);

enum class Memory { kGpu, kPool, kPinned };
void* Allocate(Memory kind, size_t bytes);
// Without a stream, it waits for them all.
void Free(Memory kind, void* memory, CUstream_st* stream = nullptr);
bool IsPinned(const void* memory);
// The bytes must lie in one block on the GPU. Returns `memory`.
const void* OnGpu(const void* memory, size_t bytes);

}  // namespace jebena::mock
