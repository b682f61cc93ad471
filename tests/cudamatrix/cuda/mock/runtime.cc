// The CUDA runtime: GPUs, memory, streams, events, launches and graphs.
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <bit>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "base/integers.h"
#include "base/random.h"
#include "base/text.h"
#include "cudamatrix/cuda/mock/gpu.h"
#include "cudamatrix/gpu/task-table.h"

// The names are NVIDIA's and the C library's.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
using namespace jebena::mock;  // NOLINT(google-build-using-namespace)

struct CUevent_st {
  CUstream_st* stream = nullptr;
  int64_t position = 0;
  bool is_captured = false;
  // When the stream came to it, unless timing is disabled.
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

struct CUgraphExec_st {
  const CUgraph_st* source;
  std::vector<CUgraphNode_st> nodes;
  std::map<const CUgraphNode_st*, size_t> places;
};

namespace {

constexpr size_t kGpuBytes = size_t{80} << 30;

int current_gpu = 0;
time_t seconds_slept = 0;
std::set<const CUgraph_st*>& live_graphs = *new std::set<const CUgraph_st*>;

std::vector<double> FreeShares() {
  std::vector<double> shares;
  for (const std::string_view share : jebena::Split(Setting("GPUS", "1"), ',')) {
    shares.push_back(jebena::Parse<double>(share));
  }
  return shares;
}

bool HasPools() { return Setting("POOLS") != "0"; }

void Copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
          size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  Demand(width > 0 && height > 0 && width <= to_pitch && width <= from_pitch,
         "a row must fit into its pitch");
  if (kind != cudaMemcpyDeviceToHost) OnGpu(to, (height - 1) * to_pitch + width);
  if (kind != cudaMemcpyHostToDevice) OnGpu(from, (height - 1) * from_pitch + width);
  if (kind != cudaMemcpyDeviceToDevice)
    TheCounts().transferred_bytes += static_cast<int64_t>(width * height);
  Submit(stream, {[=] {
           for (size_t row = 0; row < height; ++row) {
             std::byte* const line = static_cast<std::byte*>(to) + row * to_pitch;
             if (Computes()) {
               std::memcpy(line, static_cast<const std::byte*>(from) + row * from_pitch, width);
             } else if (kind == cudaMemcpyDeviceToHost) {
               std::memset(line, 0, width);
             }
           }
         }});
  const bool is_pageable =
      kind != cudaMemcpyDeviceToDevice && !IsPinned(kind == cudaMemcpyDeviceToHost ? to : from);
  if (is_pageable) Wait(stream, stream->queued);
}

Work KernelWork(const void* function, dim3 grid, dim3 block, void** arguments) {
  Demand(grid.x > 0 && grid.y * grid.z == 1, "a grid cannot be empty");
  Demand(block.x == JEBENA_GPU_LANES * JEBENA_GPU_BAND && block.y * block.z == 1,
         "a block has the size that the kernel was compiled for");
  const auto* kernel = static_cast<const Kernel*>(function);
  Work work = kernel->bind(grid.x, arguments);
  work.kernel = kernel;
  work.groups = grid.x;
  work.is_launch = true;
  if (kernel != FindKernel(Setting("WRONG")) || current_gpu != 0) return work;
  // After its shape a kernel has a table of tasks, or the buffer and the offset of a result.
  void* const first = *static_cast<void**>(arguments[2]);
  const bool has_tasks = Setting("WRONG").ends_with("_tasks");
  work.run = [run = work.run, first, has_tasks,
              offset = has_tasks ? 0 : *static_cast<int64_t*>(arguments[3])] {
    run();
    if (!has_tasks) return Spoil(static_cast<float*>(first)[offset]);
    const jebena::gpu::TaskView& out = static_cast<jebena::gpu::TaskEntry*>(first)->views[0];
    Spoil(std::bit_cast<float*>(out.buffer)[out.is_bf16 != 0 ? out.offset / 2 : out.offset]);
  };
  return work;
}

CUgraphNode_st& KernelNode(cudaGraphExec_t graph, cudaGraphNode_t node) {
  Demand(live_graphs.contains(graph->source) && graph->places.contains(node),
         "the node must still be in the graph that was instantiated");
  Demand(node->work.kernel != nullptr, "it must be the node of one kernel");
  return graph->nodes[graph->places[node]];
}

}  // namespace

extern "C" {

int access(const char* path, int mode) noexcept {
  return std::string_view(path) == "/dev/nvidiactl" ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}

int nanosleep(const timespec* time, timespec* /*rest*/) {
  Record(fmt::format("sleep {}", time->tv_sec));
  seconds_slept += time->tv_sec;
  return 0;
}

// Cards.

cudaError_t cudaGetDeviceCount(int* count) {
  return Call(__func__, [&] { *count = jebena::Size(FreeShares()); });
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int gpu) {
  return Call(__func__, [&] {
    *properties = {.totalGlobalMem = kGpuBytes, .major = 9, .multiProcessorCount = 1};
    fmt::format("Mock {}", gpu).copy(properties->name, sizeof(properties->name) - 1);
    const uint64_t uuid = jebena::DeriveSeed(gpu, Setting("SERIAL"));
    std::memcpy(properties->uuid.bytes, &uuid, sizeof(uuid));
  });
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr name, int /*gpu*/) {
  return Call(__func__,
              [&] { *value = name == cudaDevAttrMemoryPoolsSupported && HasPools() ? 1 : 0; });
}
cudaError_t cudaDriverGetVersion(int* version) {
  return Call(__func__, [&] { *version = jebena::Parse<int>(Setting("DRIVER", "13000")); });
}
cudaError_t cudaSetDevice(int gpu) {
  if (static_cast<double>(seconds_slept) < -FreeShares().at(gpu)) {
    return cudaErrorDevicesUnavailable;
  }
  return Call(__func__, [&] { current_gpu = gpu; });
}
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return Call(__func__, [&] {
    const double share = FreeShares().at(current_gpu);
    *total = kGpuBytes;
    *free = share < 0 ? kGpuBytes : static_cast<size_t>(share * kGpuBytes);
  });
}
cudaError_t cudaDeviceReset() {
  return Call(__func__, [] { Record(fmt::format("leave {}", current_gpu)); });
}

// Memory.

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return Call(__func__, [&] { *memory = Allocate(Memory::kGpu, bytes); });
}
cudaError_t cudaFree(void* memory) {
  return Call(__func__, [&] { Free(Memory::kGpu, memory); });
}
cudaError_t cudaMallocHost(void** memory, size_t bytes) {
  return Call(__func__, [&] { *memory = Allocate(Memory::kPinned, bytes); });
}
cudaError_t cudaFreeHost(void* memory) {
  return Call(__func__, [&] { Free(Memory::kPinned, memory); });
}
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int gpu) {
  return Call(__func__, [&] {
    Demand(HasPools(), "the GPU must support memory pools");
    Demand(gpu == current_gpu, "the pool must be that of the GPU in use");
    *pool = nullptr;
  });
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr name, void* value) {
  return Call(__func__, [&] {
    Demand(name == cudaMemPoolAttrReleaseThreshold, "the mock knows one attribute");
    Record(fmt::format("keep {}", *static_cast<uint64_t*>(value)));
  });
}
cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t /*pool*/,
                                    cudaStream_t /*stream*/) {
  return Call(__func__, [&] {
    Demand(HasPools(), "the GPU must support memory pools");
    *memory = Allocate(Memory::kPool, bytes);
  });
}
cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return Call(__func__, [&] { Free(Memory::kPool, memory, stream); });
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return Call(__func__, [&] { Copy(to, bytes, from, bytes, bytes, 1, kind, stream); });
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return Call(__func__, [&] { Copy(to, to_pitch, from, from_pitch, width, height, kind, stream); });
}

// Streams and events.

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return Call(__func__, [&] { *stream = MakeStream(); });
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return Call(__func__, [&] { DestroyStream(stream); });
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return Call(__func__, [&] { Wait(stream, stream->queued); });
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return Call(__func__, [&] {
    *event = new CUevent_st;
    if ((flags & cudaEventDisableTiming) == 0)
      (*event)->time = std::make_shared<std::chrono::steady_clock::time_point>();
  });
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return Call(__func__, [&] { delete event; });
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return CallAnyTime(__func__, [&] {
    if (event->time)
      Submit(stream, {[time = event->time] { *time = std::chrono::steady_clock::now(); }});
    *event = {stream, stream->queued, stream->capture != nullptr, event->time};
  });
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return Call(__func__, [&] {
    Demand(start->time && end->time, "both events must allow timing");
    Demand(end->stream->queued - std::ssize(end->stream->waiting) >= end->position,
           "both events must have been reached");
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  });
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return Call(__func__, [&] {
    if (event->stream != nullptr) Wait(event->stream, event->position);
  });
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return CallAnyTime(__func__, [&] {
    Demand(event->stream != nullptr, "an event that was never recorded orders nothing");
    // A stream forks from a capture, or rejoins it. Until it has, the capture cannot end.
    if (event->is_captured) {
      Demand(event->stream->capture != nullptr, "a captured event serves only within its capture");
      const bool forks = stream->capture == nullptr;
      stream->capture =
          forks ? event->stream->capture : std::exchange(event->stream->capture, nullptr);
      return;
    }
    Demand(stream->capture == nullptr, "a capture cannot wait for an event outside it");
    Submit(stream, {[mark = *event] { Reach(mark.stream, mark.position); }});
  });
}

// Kernels.

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, cudaJitOption*, void**,
                                unsigned, cudaLibraryOption*, void**, unsigned) {
  return Call(__func__, [&] {
    constexpr uint32_t kFatbinMagic = 0xBA55ED50;
    Demand(std::memcmp(image, &kFatbinMagic, sizeof(kFatbinMagic)) == 0, "it takes a fatbin");
    *library = static_cast<cudaLibrary_t>(const_cast<void*>(image));
  });
}
cudaError_t cudaLibraryUnload(cudaLibrary_t /*library*/) {
  return Call(__func__, [] {});
}
cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t /*library*/,
                                 const char* name) {
  return Call(__func__, [&] {
    *kernel = reinterpret_cast<cudaKernel_t>(const_cast<Kernel*>(FindKernel(name)));
    Demand(*kernel != nullptr, "the kernel must exist");
    Record(fmt::format("kernel {}", name));
  });
}
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t /*shared_bytes*/, cudaStream_t stream) {
  return CallAnyTime(__func__, [&] { Submit(stream, KernelWork(kernel, grid, block, arguments)); });
}

// Graphs.

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return Call(__func__, [&] {
    Demand(mode == cudaStreamCaptureModeThreadLocal, "a capture must leave other threads alone");
    stream->capture = new CUgraph_st;
    ++TheCounts().captures;
  });
}
// Before CUDA 13 the last parameters are others.
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* /*id*/, cudaGraph_t* /*graph*/,
                                     const cudaGraphNode_t** last,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData** /*edges*/,
#endif
                                     size_t* count) {
  return CallAnyTime(__func__, [&] {
    static cudaGraphNode_t node;
    Demand(stream->capture != nullptr && !stream->capture->nodes.empty(), "there must be a node");
    *status = cudaStreamCaptureStatusActive;
    node = &stream->capture->nodes.back();
    *last = &node;
    *count = 1;
  });
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  // The capture ends even if the call fails.
  std::unique_ptr<CUgraph_st> captured(std::exchange(stream->capture, nullptr));
  return Call(__func__, [&] {
    Demand(captured != nullptr, "a capture must have begun");
    live_graphs.insert(*graph = captured.release());
  });
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return Call(__func__, [&] {
    live_graphs.erase(graph);
    delete graph;
  });
}
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* made, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return Call(__func__, [&] {
    *made = new CUgraphExec_st{graph, {graph->nodes.begin(), graph->nodes.end()}};
    for (const CUgraphNode_st& node : graph->nodes) {
      (*made)->places.emplace(&node, (*made)->places.size());
    }
  });
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) {
  return Call(__func__, [&] { delete graph; });
}
cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t graph, cudaGraphNode_t node, unsigned enabled) {
  if (IsWrong(__func__)) return cudaSuccess;
  return Call(__func__, [&] { KernelNode(graph, node).enabled = enabled != 0; });
}
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* call) {
  if (IsWrong(__func__)) return cudaSuccess;
  return Call(__func__, [&] {
    KernelNode(graph, node).work =
        KernelWork(call->func, call->gridDim, call->blockDim, call->kernelParams);
  });
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  if (IsWrong(__func__)) return cudaSuccess;
  return Call(__func__, [&] {
    for (const CUgraphNode_st& node : graph->nodes) {
      if (node.enabled) Enqueue(stream, node.work);
    }
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
