// The back end of all GPUs, which runs the kernels in kernels/. CUDA and OpenCL each add the little
// that differs: allocating, copying, launching and multiplying, in order. The host's memory is free
// again when an upload returns. As both share the kernels, PoCL tests nearly all of this without a
// GPU.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "cudamatrix/backend.h"
#include "cudamatrix/gpu/task-table.h"

namespace jebena::gpu {

// The threads of a group; kernels/prelude.cl says how they are used. The build passes both to the
// kernels' compilers too.
inline constexpr int kLanes = JEBENA_GPU_LANES;
inline constexpr int kBand = JEBENA_GPU_BAND;
inline constexpr int kThreads = kLanes * kBand;

inline int64_t BytesOf(const op::Gemm& op) {
  return BytesOf(op.left) + BytesOf(op.right) +
         BytesOf(op.out) * (op.mode == WriteMode::kAccumulate ? 2 : 1);
}

// A buffer may be null.
using KernelArgument = std::variant<Buffer*, int32_t, int64_t, float>;

// A kernel that forks onto a side stream may run beside those after it, up to the one that joins.
enum class LaunchOrder { kSerial, kFork, kJoin };

class GpuBackend : public Backend {
 public:
  [[nodiscard]] bool IsAsynchronous() const final { return true; }

  // Runs `groups` groups of kThreads threads.
  virtual void LaunchKernel(std::string_view name, int64_t groups,
                            std::span<const KernelArgument> arguments, LaunchOrder order) = 0;
  virtual void LaunchTasks(std::string_view kernel, const TaskTable& table) = 0;
  [[nodiscard]] virtual int MostBuffersOfTasks() const = 0;
  // Its operands are of one type, and its result is f32 or of theirs. With a batch, the GEMMs must
  // not share a result.
  void Multiply(const op::Gemm& op);

  // Calls `launch`, and adds it to the tally if there is one.
  template <class Launch>
  void Tallied(std::string_view name, int64_t groups, int64_t bytes, const Launch& launch) {
    tally() == nullptr ? launch() : AddToTally(name, groups, bytes, std::cref(launch));
  }

  // Tells one build of the shared kernels' launcher from another.
  static std::string Stamp();

 protected:
  bool LaunchFused(const op::Fused& fused) override;

 private:
  virtual void LaunchGemm(const op::Gemm& op) = 0;
  void Launch(const op::Primitive& primitive) final;
  void LaunchTogether(std::span<const op::Task> tasks) final;
  void AddToTally(std::string_view name, int64_t groups, int64_t bytes,
                  const std::function<void()>& launch);
};

}  // namespace jebena::gpu
