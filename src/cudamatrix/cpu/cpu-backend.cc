#include "cudamatrix/cpu/cpu-backend.h"

#include <algorithm>

#include "cudamatrix/cpu/host-buffer.h"
#include "cudamatrix/cpu/kernels.h"
#include "cudamatrix/cpu/product.h"
#include "cudamatrix/cpu/spliced-products.h"
#include "cudamatrix/cpu/threads.h"

namespace jebena {
namespace cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int num_threads) : threads_(num_threads) {}

  [[nodiscard]] std::string Description() const override {
    return fmt::format("the CPU ({}, {}, {} thread{})", InstructionSet(), ProductLibrary(),
                       threads_.count(), threads_.count() == 1 ? "" : "s");
  }

  std::unique_ptr<Buffer> Allocate(size_t bytes) override {
    return std::make_unique<HostBuffer>(bytes);
  }

  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    std::copy(bytes.begin(), bytes.end(), Data<std::byte>(&out));
  }

  void Freeze(Buffer& buffer) override { static_cast<HostBuffer&>(buffer).Freeze(); }

 private:
  void UploadRows(const CuSubMatrix& out, const float* values) override {
    for (int row = 0; row < out.rows(); ++row, values += out.cols()) {
      std::copy_n(values, out.cols(), RowData(out, row));
    }
  }

  void DownloadRows(const CuSubMatrix& in, float* values) override {
    for (int row = 0; row < in.rows(); ++row) {
      values = std::copy_n(RowData(in, row), in.cols(), values);
    }
  }

  void Launch(const Operation& operation) override { RunKernel(operation, threads_); }
  bool LaunchSpliced(const op::Spliced& spliced) override { return RunSpliced(spliced, threads_); }

  Threads threads_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> MakeCpuBackend(int num_threads) {
  return std::make_unique<cpu::CpuBackend>(num_threads);
}

}  // namespace jebena
