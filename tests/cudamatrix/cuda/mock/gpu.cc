#include "cudamatrix/cuda/mock/gpu.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string>

#include "base/text.h"

extern "C" {
[[gnu::visibility("default")]] jebena::mock::Counts mock_counts;
}

namespace jebena::mock {
namespace {

struct Block {
  Memory kind;
  size_t bytes;
};

struct Gpu {
  std::map<const std::byte*, Block> blocks;
  std::set<CUstream_st*> streams;
  std::list<CUstream_st> all_streams;  // Events may still point to one that is destroyed.
  std::string_view call;
};

Gpu& TheGpu() {
  static Gpu& gpu = *new Gpu;  // Calls come until the very end.
  return gpu;
}

const Block* BlockOf(const void* memory, size_t bytes) {
  const auto* start = static_cast<const std::byte*>(memory);
  auto place = TheGpu().blocks.upper_bound(start);
  if (place == TheGpu().blocks.begin()) return nullptr;
  --place;
  return start + bytes <= place->first + place->second.bytes ? &place->second : nullptr;
}

}  // namespace

void Record(std::string_view line) {
  static const char* name = std::getenv("MOCK_LOG");
  static std::FILE* log = name != nullptr ? std::fopen(name, "w") : nullptr;
  if (log != nullptr) std::fprintf(log, "%s\n", std::string(line).c_str());
}

void Demand(bool condition, std::string_view rule) {
  if (condition) return;
  std::fprintf(stderr, "mock: %s breaks a rule: %s\n", std::string(TheGpu().call).c_str(),
               std::string(rule).c_str());
  std::abort();
}

std::string_view Setting(std::string_view name, std::string_view otherwise) {
  const char* value = std::getenv(("MOCK_" + std::string(name)).c_str());
  return value != nullptr ? value : otherwise;
}

bool Computes() {
  static const bool kComputes = Setting("COMPUTE") != "0";
  return kComputes;
}

Counts& TheCounts() { return mock_counts; }

Outcome CallAnyTime(std::string_view name, const std::function<void()>& body) {
  static const auto& failing = *new std::vector(Split(Setting("FAIL"), ':'));
  TheGpu().call = name;
  Record(name);
  if (name == failing.front()) return {failing.size() > 1 ? Parse<int>(failing[1]) : 1};
  body();
  return {};
}

Outcome Call(std::string_view name, const std::function<void()>& body) {
  return CallAnyTime(name, [&] {
    for (const CUstream_st* stream : TheGpu().streams) {
      Demand(stream->capture == nullptr, "not during a capture");
    }
    body();
  });
}

CUstream_st* MakeStream() {
  return *TheGpu().streams.insert(&TheGpu().all_streams.emplace_back()).first;
}

void DestroyStream(CUstream_st* stream) {
  Demand(TheGpu().streams.erase(stream) == 1, "the stream must exist");
}

void Submit(CUstream_st* stream, Work work) {
  Demand(TheGpu().streams.contains(stream), "the stream must exist, and not be the legacy one");
  if (stream->capture != nullptr) return stream->capture->nodes.push_back({std::move(work)});
  TheCounts().launches_outside_graphs += work.is_launch ? 1 : 0;
  Enqueue(stream, std::move(work));
}

void Enqueue(CUstream_st* stream, Work work) {
  TheCounts().launches += work.is_launch ? 1 : 0;
  TheCounts().small_kernels += work.kernel != nullptr && work.groups < kMultiprocessors ? 1 : 0;
  if (!Computes() && !work.memory.empty()) work.run = [] {};
  for (const void* memory : work.memory) {
    if (memory != nullptr) OnGpu(memory, 1);
  }
  stream->waiting.push_back(std::move(work.run));
  ++stream->queued;
}

void Reach(CUstream_st* stream, int64_t position) {
  while (stream->queued - std::ssize(stream->waiting) < position) {
    const std::function<void()> run = std::move(stream->waiting.front());
    stream->waiting.pop_front();
    run();
  }
}

void Wait(CUstream_st* stream, int64_t position) {
  if (stream->queued - std::ssize(stream->waiting) >= position) return;
  Record(position == stream->queued ? "wait for everything" : "wait for earlier work");
  ++TheCounts().waits;
  Reach(stream, position);
}

void* Allocate(Memory kind, size_t bytes) {
  constexpr size_t kAlignment = 256;
  Demand(bytes > 0, "an allocation of nothing has no address");
  void* memory = std::aligned_alloc(kAlignment, (bytes / kAlignment + 1) * kAlignment);
  if (Computes() && (kind == Memory::kPool || Setting("POOLS") == "0"))
    std::memset(memory, 0xFF, bytes);
  TheGpu().blocks[static_cast<std::byte*>(memory)] = {kind, bytes};
  return memory;
}

void Free(Memory kind, void* memory, CUstream_st* stream) {
  const auto block = TheGpu().blocks.extract(static_cast<std::byte*>(memory));
  Demand(block && block.mapped().kind == kind, "it frees only what its counterpart allocated");
  if (stream != nullptr) return Submit(stream, {[memory] { std::free(memory); }});
  for (CUstream_st* other : TheGpu().streams) Wait(other, other->queued);
  std::free(memory);
}

bool IsPinned(const void* memory) {
  const Block* block = BlockOf(memory, 1);
  return block != nullptr && block->kind == Memory::kPinned;
}

const void* OnGpu(const void* memory, size_t bytes) {
  const Block* block = BlockOf(memory, bytes);
  Demand(block != nullptr && block->kind != Memory::kPinned,
         "device memory must be allocated, large enough, and not yet freed");
  return memory;
}

}  // namespace jebena::mock
