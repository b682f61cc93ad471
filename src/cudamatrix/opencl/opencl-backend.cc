#include "cudamatrix/opencl/opencl-backend.h"

#include <clblast.h>

#include <cstring>
#include <deque>
#include <map>

#include "base/integers.h"
#include "base/overloaded.h"
#include "cudamatrix/opencl/program-cache.h"

namespace jebena::opencl {
namespace {

constexpr std::string_view kKernelSource =
#include "kernel-source.inc"
    ;

constexpr size_t kGroupSize = gpu::kThreads;

struct DeviceBuffer final : Buffer {
  explicit DeviceBuffer(cl::Buffer buffer) : memory(std::move(buffer)) {}
  cl::Buffer memory;
};

const cl::Buffer& MemoryOf(const Buffer* buffer) {
  return static_cast<const DeviceBuffer*>(buffer)->memory;
}

// A view in the terms of OpenCL's rectangular copies.
struct Rectangle {
  explicit Rectangle(const CuSubMatrix& view)
      : pitch(sizeof(float) * view.stride()),
        origin{sizeof(float) * (view.offset() % view.stride()), view.offset() / view.stride(), 0},
        size{sizeof(float) * view.cols(), static_cast<size_t>(view.rows()), 1} {}

  size_t pitch;
  std::array<size_t, 3> origin;
  std::array<size_t, 3> size;
};

// The host's end of a copy, which must last until the device is done with it.
struct Transfer {
  [[nodiscard]] bool IsOver() const {  // An error is a negative status.
    return done() == nullptr || done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE;
  }

  std::vector<std::byte> bytes;
  cl::Event done;
};

class OpenClBackend final : public gpu::GpuBackend {
 public:
  explicit OpenClBackend(const cl::Device& device)
      : device_(device),
        context_(device),
        queue_(context_, device),
        program_(BuildProgram(context_, device, kKernelSource,
                              {{"LANES", gpu::kLanes}, {"BAND", gpu::kBand}})) {}

  OpenClBackend(const OpenClBackend&) = delete;
  OpenClBackend& operator=(const OpenClBackend&) = delete;
  ~OpenClBackend() override {
    // Work that is still running would outlive the driver, and CLBlast's programs their context.
    clFinish(queue_());
    FreeScratch();
    clblast::ClearCache();
  }

  [[nodiscard]] std::string Description() const override {
    return fmt::format("{} (OpenCL)", Checked([&] { return device_.getInfo<CL_DEVICE_NAME>(); }));
  }

  std::unique_ptr<Buffer> Allocate(Access access, size_t bytes) override {
    const cl_mem_flags flags = access == Access::kReadOnly    ? CL_MEM_READ_ONLY
                               : access == Access::kWriteOnly ? CL_MEM_WRITE_ONLY
                                                              : CL_MEM_READ_WRITE;
    return Checked(
        [&] { return std::make_unique<DeviceBuffer>(cl::Buffer(context_, flags, bytes)); });
  }

  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    Checked([&] {
      Transfer& transfer = *StartTransfer({bytes.begin(), bytes.end()});
      queue_.enqueueWriteBuffer(MemoryOf(&out), CL_FALSE, 0, bytes.size(), transfer.bytes.data(),
                                nullptr, &transfer.done);
    });
  }

  void UploadRows(const CuSubMatrix& out, const float* values) override {
    const Rectangle area(out);
    const auto bytes = std::as_bytes(std::span(values, Area(out)));
    Checked([&] {
      Transfer& transfer = *StartTransfer({bytes.begin(), bytes.end()});
      queue_.enqueueWriteBufferRect(MemoryOf(out.buffer()), CL_FALSE, area.origin, {0, 0, 0},
                                    area.size, area.pitch, 0, 0, 0, transfer.bytes.data(), nullptr,
                                    &transfer.done);
    });
  }

  Arrival StartDownload(const CuSubMatrix& in) override {
    if (in.empty()) return Backend::StartDownload(in);
    const Rectangle area(in);
    return Checked([&]() -> Arrival {
      const auto transfer = StartTransfer(std::vector<std::byte>(BytesOf(in)));
      queue_.enqueueReadBufferRect(MemoryOf(in.buffer()), CL_FALSE, area.origin, {0, 0, 0},
                                   area.size, area.pitch, 0, 0, 0, transfer->bytes.data(), nullptr,
                                   &transfer->done);
      queue_.flush();
      return [transfer](std::span<float> values) {
        Checked([&] { transfer->done.wait(); });
        std::memcpy(values.data(), transfer->bytes.data(), transfer->bytes.size());
      };
    });
  }

  void DownloadRows(const CuSubMatrix& in, float* values) override {
    const Rectangle area(in);
    Checked([&] {
      queue_.enqueueReadBufferRect(MemoryOf(in.buffer()), CL_TRUE, area.origin, {0, 0, 0},
                                   area.size, area.pitch, 0, 0, 0, values);
    });
  }

  // The one queue runs everything in order.
  void LaunchKernel(std::string_view name, int64_t groups,
                    std::span<const gpu::KernelArgument> arguments,
                    gpu::LaunchOrder /*order*/) override {
    Checked([&] {
      cl::Kernel& kernel = KernelNamed(name);
      for (cl_uint i = 0; i < arguments.size(); ++i) {
        std::visit(Overloaded{[&](Buffer* buffer) {
                                kernel.setArg(i,
                                              buffer != nullptr ? MemoryOf(buffer) : cl::Buffer());
                              },
                              [&](auto number) { kernel.setArg(i, number); }},
                   arguments[i]);
      }
      queue_.enqueueNDRangeKernel(kernel, cl::NullRange, groups * kGroupSize, kGroupSize);
    });
  }

  // OpenCL keeps a buffer until the kernels that use it are done.
  void LaunchTasks(std::string_view kernel, const gpu::TaskTable& table) override {
    DeviceBuffer entries(Checked([&] {
      return cl::Buffer(context_, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                        std::span(table.entries).size_bytes(),
                        const_cast<gpu::TaskEntry*>(table.entries.data()));
    }));
    std::vector<gpu::KernelArgument> arguments = {Size(table.entries), 0, &entries};
    for (int i = 0; i < MostBuffersOfTasks(); ++i)
      arguments.emplace_back(i < Size(table.buffers) ? table.buffers[i] : nullptr);
    LaunchKernel(kernel, table.groups, arguments, gpu::LaunchOrder::kSerial);
  }

  [[nodiscard]] int MostBuffersOfTasks() const override { return 12; }  // As in kernels/tasks.cl.

  void LaunchGemm(const op::Gemm& op) override {
    const auto transposed_if = [&](Transpose side) {
      return op.transpose == side ? clblast::Transpose::kYes : clblast::Transpose::kNo;
    };
    const clblast::StatusCode status = clblast::Gemm<float>(
        clblast::Layout::kRowMajor, transposed_if(Transpose::kLeft),
        transposed_if(Transpose::kRight), op.out.rows(), op.out.cols(), op.depth(), op.scale,
        MemoryOf(op.left.buffer())(), op.left.offset(), op.left.stride(),
        MemoryOf(op.right.buffer())(), op.right.offset(), op.right.stride(),
        op.mode == WriteMode::kAccumulate ? 1.0F : 0.0F, MemoryOf(op.out.buffer())(),
        op.out.offset(), op.out.stride(), &queue_());
    Require(status == clblast::StatusCode::kSuccess, "CLBlast: a GEMM failed with status {}",
            static_cast<int>(status));
  }

  void Synchronize() override {
    Checked([&] { queue_.finish(); });
  }

 private:
  std::shared_ptr<Transfer> StartTransfer(std::vector<std::byte> bytes) {
    while (!transfers_.empty() && transfers_.front()->IsOver()) transfers_.pop_front();
    return transfers_.emplace_back(std::make_shared<Transfer>(Transfer{std::move(bytes)}));
  }

  cl::Kernel& KernelNamed(std::string_view name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    const std::string text(name);
    return kernels_.try_emplace(text, program_, text.c_str()).first->second;
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Program program_;
  std::map<std::string, cl::Kernel, std::less<>> kernels_;
  std::deque<std::shared_ptr<Transfer>> transfers_;  // The oldest first.
};

}  // namespace

std::unique_ptr<Backend> MakeBackend(const cl::Device& device) {
  const size_t largest_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  Require(largest_group >= kGroupSize, "OpenCL: {} runs groups of {} threads, and Jebena needs {}",
          device.getInfo<CL_DEVICE_NAME>(), largest_group, kGroupSize);
  return std::make_unique<OpenClBackend>(device);
}

}  // namespace jebena::opencl
