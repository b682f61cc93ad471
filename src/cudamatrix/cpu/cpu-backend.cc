#include "cudamatrix/cpu/cpu-backend.h"

#include <algorithm>

#include "base/log.h"
#include "cudamatrix/cpu/bfloat16-gemm.h"
#include "cudamatrix/cpu/gemm.h"
#include "cudamatrix/cpu/host-buffer.h"
#include "cudamatrix/cpu/int8-gemm.h"
#include "cudamatrix/cpu/kernels.h"
#include "cudamatrix/cpu/tdnn-gemm.h"
#include "cudamatrix/cpu/threads.h"

namespace jebena {
namespace cpu {
namespace {

void WillWrite(Buffer* buffer) { static_cast<HostBuffer*>(buffer)->ForgetDerived(); }
void WillWrite(const op::TdnnGemmBackward& op) {
  for (const CuTile& tile : op.x_deriv) WillWrite(tile.view.buffer());
}
template <class Op>
requires requires(Op op) { op.out; }
void WillWrite(const Op& op) {
  if (!op.out.empty()) WillWrite(op.out.buffer());
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(int num_threads, Bfloat16Gemm bfloat16) : threads_(num_threads), bfloat16_(bfloat16) {}

  [[nodiscard]] std::string Description() const override {
    return fmt::format("the CPU ({}, {}, {} thread{})", InstructionSet(), GemmLibrary(),
                       threads_.count(), threads_.count() == 1 ? "" : "s");
  }

  std::unique_ptr<Buffer> Allocate(size_t bytes) override {
    return std::make_unique<HostBuffer>(bytes);
  }

  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    WillWrite(&out);
    std::copy(bytes.begin(), bytes.end(), Data<std::byte>(&out));
  }

  void Freeze(Buffer& buffer) override { static_cast<HostBuffer&>(buffer).Freeze(); }

  [[nodiscard]] int threads() const override { return threads_.count(); }

  [[nodiscard]] std::unique_ptr<Backend> Fork() const override {
    auto fork = std::make_unique<CpuBackend>(1, bfloat16_);
    fork->set_precision(precision());
    return fork;
  }

  [[nodiscard]] bool Offers(Precision precision) const override {
    if (precision == Precision::kBfloat16) {
      return bfloat16_ == Bfloat16Gemm::kEmulated || HasBfloat16Gemm();
    }
    return precision == Precision::kFloat || (precision == Precision::kInt8 && HasInt8Gemm());
  }

 private:
  void UploadRows(const CuSubMatrix& out, const float* values) override {
    WillWrite(out.buffer());
    for (int row = 0; row < out.rows(); ++row, values += out.cols()) {
      std::copy_n(values, out.cols(), RowData(out, row));
    }
  }

  void DownloadRows(const CuSubMatrix& in, float* values) override {
    for (int row = 0; row < in.rows(); ++row) {
      values = std::copy_n(RowData(in, row), in.cols(), values);
    }
  }

  void Launch(const Operation& operation) override {
    std::visit([](const auto& op) { WillWrite(op); }, operation);
    const auto* gemm = std::get_if<op::Gemm>(&operation);
    if (gemm != nullptr && precision() == Precision::kBfloat16) {
      GemmInBfloat16(*gemm, bfloat16_, threads_);
    } else {
      RunKernel(operation, threads_);
    }
  }

  bool LaunchSpliced(const op::Spliced& spliced) override {
    std::visit([](const auto& op) { WillWrite(op); }, spliced);
    if (precision() == Precision::kBfloat16) {
      if (bfloat16_ == Bfloat16Gemm::kEmulated)
        return RunTdnnGemm(spliced, Arithmetic::kEmulatedBfloat16, threads_);
      return !HasAmx() && RunTdnnGemm(spliced, Arithmetic::kBfloat16, threads_);
    }
    const auto* gemm = std::get_if<op::TdnnGemm>(&spliced);
    if (gemm != nullptr && precision() == Precision::kInt8) {
      if (!IsFrozen(gemm->weights)) {
        Warn(
            "--precision=int8 is for inference on features, not for training or examples; using "
            "f32");
        set_precision(Precision::kFloat);
      } else if (GemmInInt8(*gemm, threads_)) {
        return true;
      }
    }
    return RunTdnnGemm(spliced, Arithmetic::kFloat, threads_);
  }

  Threads threads_;
  Bfloat16Gemm bfloat16_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> MakeCpuBackend(int num_threads, Bfloat16Gemm bfloat16) {
  return std::make_unique<cpu::CpuBackend>(num_threads, bfloat16);
}

}  // namespace jebena
