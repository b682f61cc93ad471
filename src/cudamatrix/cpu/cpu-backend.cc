#include "cudamatrix/cpu/cpu-backend.h"

#include <algorithm>

#include "base/log.h"
#include "base/overloaded.h"
#include "cudamatrix/cpu/bfloat16-gemm.h"
#include "cudamatrix/cpu/convolution.h"
#include "cudamatrix/cpu/gemm.h"
#include "cudamatrix/cpu/host-buffer.h"
#include "cudamatrix/cpu/int8-gemm.h"
#include "cudamatrix/cpu/kernels.h"
#include "cudamatrix/cpu/map.h"
#include "cudamatrix/cpu/tdnn-gemm.h"
#include "cudamatrix/cpu/threads.h"

namespace jebena {
namespace cpu {
namespace {

void WillWrite(Buffer* buffer) { static_cast<HostBuffer*>(buffer)->ForgetDerived(); }
// What was derived from a result, such as packed weights, is stale from now on.
template <class Op>
void WillWrite(const Op& op) {
  if constexpr (requires { op.x_deriv.begin(); }) {
    for (const CuTile& tile : op.x_deriv) WillWrite(tile.view.buffer());
  } else if constexpr (requires { op.out; }) {
    WillWrite(op.out.buffer());
  }
}

// Such a GEMM may round its other operand too, as natural gradient's do in a training in bf16.
// With several taps, Winograd's algorithm would round the rows a second time.
template <class Op>
bool ReadsBfloat16(const Op& op) {
  if constexpr (std::is_same_v<Op, op::TdnnGemm> || std::is_same_v<Op, op::TdnnGemmGradient>)
    return !op.x.empty() && op.x.front().view.IsBfloat16() && op.x.back().first_col == 0;
  return false;
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(int num_threads, Bfloat16Gemm bfloat16) : threads_(num_threads), bfloat16_(bfloat16) {}

  [[nodiscard]] std::string Description() const override {
    return fmt::format("the CPU ({}, {}, {} thread{})", InstructionSet(), GemmLibrary(),
                       threads_.count(), threads_.count() == 1 ? "" : "s");
  }

  std::unique_ptr<Buffer> Allocate(Access /*access*/, size_t bytes) override {
    return std::make_unique<HostBuffer>(bytes);
  }

  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    WillWrite(&out);
    std::copy(bytes.begin(), bytes.end(), Data<std::byte>(&out));
  }

  [[nodiscard]] const float* HostAddress(const CuSubMatrix& in) const override {
    return RowData(in);
  }

  void Freeze(Buffer& buffer) override { static_cast<HostBuffer&>(buffer).Freeze(); }

  [[nodiscard]] int threads() const override { return threads_.count(); }

  [[nodiscard]] std::unique_ptr<Backend> Fork() const override {
    return std::make_unique<CpuBackend>(1, bfloat16_);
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

  void Launch(const op::Primitive& primitive) override {
    std::visit([](const auto& op) { WillWrite(op); }, primitive);
    std::visit(Overloaded{[&](const op::Gemm& op) {
                            op.precision == Precision::kBfloat16 || op.HasBfloat16()
                                ? GemmInBfloat16(op, bfloat16_, threads_)
                                : Gemm(op, threads_);
                          },
                          [&](const op::Map& op) { RunMap(op, threads_); },
                          [&](const op::RowSums& op) { RunRowSums(op, threads_); },
                          [&](const op::ColumnSums& op) { RunColumnSums(op, threads_); },
                          [&](const auto&) { JEBENA_CHECK(RunKernel(primitive, threads_)); }},
               primitive);
  }

  bool LaunchFused(const op::Fused& fused) override {
    Precision precision = Precision::kFloat;
    const auto inspect = [&](const auto& op) {
      WillWrite(op);
      if constexpr (requires { op.precision; }) precision = op.precision;
      if (ReadsBfloat16(op)) precision = Precision::kBfloat16;
    };
    std::visit(inspect, fused);
    return RunKernel(fused, threads_) || RunConvolution(fused, threads_) ||
           LaunchTdnnGemm(fused, precision);
  }

  bool LaunchTdnnGemm(const op::Fused& fused, Precision precision) {
    if (precision == Precision::kBfloat16) {
      if (bfloat16_ == Bfloat16Gemm::kEmulated || !HasBfloat16Gemm())
        return RunTdnnGemm(fused, Arithmetic::kEmulatedBfloat16, threads_);
      return !HasAmx() && RunTdnnGemm(fused, Arithmetic::kBfloat16, threads_);
    }
    const auto* forward = std::get_if<op::TdnnGemm>(&fused);
    if (forward != nullptr && precision == Precision::kInt8) {
      if (IsFrozen(forward->weights)) {
        if (GemmInInt8(*forward, threads_)) return true;
      } else if (!std::exchange(has_refused_int8_, true)) {
        Warn(
            "--precision=int8 is for inference on features, not for training or examples; using "
            "f32");
      }
    }
    return RunTdnnGemm(fused, Arithmetic::kFloat, threads_);
  }

  Threads threads_;
  Bfloat16Gemm bfloat16_;
  bool has_refused_int8_ = false;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> MakeCpuBackend(int num_threads, Bfloat16Gemm bfloat16) {
  return std::make_unique<cpu::CpuBackend>(num_threads, bfloat16);
}

}  // namespace jebena
