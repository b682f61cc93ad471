// Maps each operation onto the kernels in kernels/, whose arguments come in the same order here.
#include "cudamatrix/gpu/gpu-backend.h"

#include <algorithm>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/cu-matrix.h"

namespace jebena {
namespace gpu {
namespace {

// What a kernel's threads cover, and how they share it out.
struct Grid {
  int rows;
  int cols;
  int64_t groups;
};

Grid EachElement(int rows, int cols) {
  return {rows, cols, int64_t{CeilDivide(rows, kBand)} * CeilDivide(cols, kLanes)};
}
Grid EachElement(const CuSubMatrix& matrix) { return EachElement(matrix.rows(), matrix.cols()); }

Grid EachRow(int rows, int cols) { return {rows, cols, CeilDivide(rows, kBand)}; }
Grid EachRow(const CuSubMatrix& matrix) { return EachRow(matrix.rows(), matrix.cols()); }

enum class ColumnTerms { kValuesAndSquares, kValuesAndSlopes, kDerivsAndDots };

// The operands of the kernel sum_strips, and where its two sums go. Either may be empty.
struct ColumnSums {
  CuSubMatrix first, second;
  WriteMode mode;
  ColumnTerms terms;
  CuSubMatrix in, extra, mean;
  Activation function = Activation::kRectifier;
};

// The rows of a batch-norm memo, as in kernels/normalization.cl.
constexpr int kMeanRow = 0;
constexpr int kFirstSumRow = 2;
constexpr int kSecondSumRow = 3;

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(std::unique_ptr<Queue> queue) : queue_(std::move(queue)), strips_(*this) {}

  [[nodiscard]] std::string Description() const override { return queue_->Description(); }
  std::unique_ptr<Buffer> Allocate(size_t bytes) override { return queue_->Allocate(bytes); }
  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    if (!bytes.empty()) queue_->UploadBytes(out, bytes);
  }
  void Synchronize() override { queue_->Synchronize(); }

 private:
  void UploadRows(const CuSubMatrix& out, const float* values) override {
    queue_->UploadRows(out, values);
  }
  void DownloadRows(const CuSubMatrix& in, float* values) override {
    queue_->DownloadRows(in, values);
  }
  void Launch(const Operation& operation) override {
    std::visit([this](const auto& op) { this->Enqueue(op); }, operation);
  }

  template <class... Arguments>
  void Kernel(std::string_view name, const Grid& grid, const Arguments&... arguments) {
    arguments_.assign({grid.rows, grid.cols});
    (Pass(arguments), ...);
    queue_->Launch(name, grid.groups, arguments_);
  }

  void Pass(const CuSubMatrix& matrix) {
    arguments_.insert(arguments_.end(), {matrix.buffer(), static_cast<int64_t>(matrix.offset()),
                                         matrix.empty() ? -1 : matrix.stride()});
  }
  void Pass(const CuSparseView& matrix) {
    arguments_.insert(arguments_.end(), {matrix.row_starts, matrix.elements});
  }
  void Pass(WriteMode mode) { Pass(mode == WriteMode::kAccumulate); }
  void Pass(Activation function) { Pass(static_cast<int>(function)); }
  void Pass(bool flag) { Pass(flag ? 1 : 0); }
  void Pass(int value) { arguments_.emplace_back(value); }
  void Pass(uint64_t value) { arguments_.emplace_back(static_cast<int64_t>(value)); }
  void Pass(float value) { arguments_.emplace_back(value); }

  void Enqueue(const op::Fill& op) {
    Kernel("fill", EachElement(op.out), op.out, op.value, op.mode);
  }
  void Enqueue(const op::Copy& op) {
    Kernel("scaled", EachElement(op.out), op.out, op.in, op.scale, WriteMode::kOverwrite);
  }
  void Enqueue(const op::Add& op) {
    Kernel("scaled", EachElement(op.out), op.out, op.in, op.scale, WriteMode::kAccumulate);
  }
  void Enqueue(const op::Exp& op) { Kernel("exponential", EachElement(op.out), op.out, op.in); }
  void Enqueue(const op::Broadcast& op) {
    Kernel("broadcast", EachElement(op.out), op.out, op.row);
  }
  void Enqueue(const op::MultiplyAdd& op) {
    Kernel("multiply_add", EachElement(op.out), op.out, op.in, op.factors, op.offsets,
           op.factors.rows(), op.factors.cols());
  }
  void Enqueue(const op::ZeroRows& op) {
    Kernel("zero_rows", EachElement(op.out), op.out, op.live);
  }
  void Enqueue(const op::RandomMask& op) {
    Kernel("random_mask", EachElement(op.out), op.out, op.seed, op.threshold, op.base, op.slope);
  }
  void Enqueue(const op::AddLowerTriangle& op) {
    Kernel("add_lower_triangle", EachElement(op.in), op.out, op.in);
  }
  void Enqueue(const op::Unpack& op) { Kernel("unpack", EachElement(op.out), op.out, op.in); }

  void Enqueue(const op::Product& op) { queue_->Multiply(op); }
  void Enqueue(const op::SparseProduct& op) {
    Kernel("sparse_product", EachElement(op.out), op.out, op.left, op.right, op.mode);
  }
  void Enqueue(const op::Densify& op) {
    Enqueue(op::Fill{op.out});
    Kernel("place_elements", EachElement(op.out.rows(), 1), op.out, op.in);
  }

  void Enqueue(const op::RowDots& op) {
    Kernel("row_dots", EachRow(op.left), op.out, op.left, op.right, op.mode);
  }
  void Enqueue(const op::SparseRowDots& op) {
    Kernel("sparse_row_dots", EachElement(op.out), op.out, op.left, op.right);
  }
  void Enqueue(const op::RowArgmax& op) { Kernel("row_argmax", EachRow(op.in), op.out, op.in); }
  void Enqueue(const op::AddColumnSums& op) {
    ColumnSums sums{
        .mode = WriteMode::kAccumulate, .terms = ColumnTerms::kValuesAndSquares, .in = op.in};
    (op.of == op::AddColumnSums::Of::kValues ? sums.first : sums.second) = op.out;
    SumColumns(sums);
  }

  void Enqueue(const op::Activate& op) {
    SpansRow(op.function)
        ? Kernel("softmax", EachRow(op.out), op.out, op.in, op.function == Activation::kLogSoftmax)
        : Kernel("activate", EachElement(op.out), op.out, op.in, op.function);
  }
  void Enqueue(const op::ActivateBackward& op) {
    SpansRow(op.function) ? Kernel("softmax_backward", EachRow(op.out), op.out, op.y, op.y_deriv,
                                   op.function == Activation::kLogSoftmax)
                          : Kernel("activate_backward", EachElement(op.out), op.out, op.y,
                                   op.y_deriv, op.repair, op.function);
  }
  void Enqueue(const op::AddActivationSums& op) {
    SumColumns({op.out,
                op.slopes,
                WriteMode::kAccumulate,
                ColumnTerms::kValuesAndSlopes,
                op.y,
                op.live,
                {},
                op.function});
  }
  void Enqueue(const op::SelfRepair& op) {
    Kernel("self_repair", EachRow(1, op.block_dim), op.out, op.repaired, op.slopes, op.count,
           op.out.cols() / op.block_dim, op.lower, op.upper, op.scale);
  }

  void Enqueue(const op::Normalize& op) {
    const int blocks = op.in.cols() / op.block_dim;
    Kernel("normalize_blocks", EachRow(op.in.rows() * blocks, op.block_dim), op.out, op.in, blocks,
           op.out.cols() / blocks, op.target_rms);
  }
  void Enqueue(const op::NormalizeBackward& op) {
    const int blocks = op.x.cols() / op.block_dim;
    Kernel("normalize_backward", EachRow(op.x.rows() * blocks, op.block_dim), op.out, op.x,
           op.y_deriv, blocks, op.y_deriv.cols() / blocks, op.target_rms);
  }

  void Enqueue(const op::BatchNorm& op) {
    const int blocks = op.in.cols() / op.shape.block_dim;
    SumColumns({op.memo.Row(kFirstSumRow), op.memo.Row(kSecondSumRow), WriteMode::kOverwrite,
                ColumnTerms::kValuesAndSquares, op.in});
    Kernel("batch_norm_moments", EachElement(1, op.shape.block_dim), op.memo, op.sums, op.squares,
           blocks, SampleCount(op.shape, blocks), op.shape.epsilon, op.shape.target_rms);
    Kernel("batch_norm", EachElement(op.out), op.out, op.in, op.memo);
  }
  void Enqueue(const op::BatchNormBackward& op) {
    const int blocks = op.x.cols() / op.shape.block_dim;
    SumColumns({op.memo.Row(kFirstSumRow), op.memo.Row(kSecondSumRow), WriteMode::kOverwrite,
                ColumnTerms::kDerivsAndDots, op.x, op.y_deriv, op.memo.Row(kMeanRow)});
    Kernel("batch_norm_deriv_moments", EachElement(1, op.shape.block_dim), op.memo, blocks,
           SampleCount(op.shape, blocks), op.shape.target_rms);
    Kernel("batch_norm_backward", EachElement(op.out), op.out, op.x, op.y_deriv, op.memo);
  }

  static float SampleCount(const op::BatchNormShape& shape, int blocks) {
    return static_cast<float>(shape.live_rows) * static_cast<float>(blocks);
  }

  // The number of strips depends on the shape alone, so the order of the sums does too.
  void SumColumns(const ColumnSums& sums) {
    constexpr int kLeastRowsPerStrip = 8;
    constexpr int kMostStrips = 128;
    const int count = std::clamp(sums.in.rows() / kLeastRowsPerStrip, 1, kMostStrips);
    const CuSubMatrix both = strips_.Resize(2 * count, sums.in.cols());
    const CuSubMatrix firsts = both.Rows(0, count);
    const CuSubMatrix seconds = both.Rows(count, count);
    Kernel("sum_strips", EachElement(firsts), firsts, seconds, sums.in, sums.extra, sums.mean,
           sums.in.rows(), static_cast<int>(sums.terms), sums.function);
    for (const auto& [out, strips] : {std::pair(sums.first, firsts), {sums.second, seconds}}) {
      if (!out.empty()) Kernel("add_strips", EachElement(out), out, strips, count, sums.mode);
    }
  }

  std::unique_ptr<Queue> queue_;
  CuMatrix strips_;  // After the queue, which must outlive it.
  std::vector<KernelArgument> arguments_;
};

}  // namespace
}  // namespace gpu

std::unique_ptr<Backend> MakeGpuBackend(std::unique_ptr<gpu::Queue> queue) {
  return std::make_unique<gpu::GpuBackend>(std::move(queue));
}

}  // namespace jebena
