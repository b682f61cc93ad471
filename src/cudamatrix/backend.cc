#include "cudamatrix/backend.h"

namespace jebena {
namespace {

bool HasShape(const CuSubMatrix& matrix, int rows, int cols) {
  return matrix.rows() == rows && matrix.cols() == cols;
}
bool SameShape(const CuSubMatrix& a, const CuSubMatrix& b) {
  return HasShape(a, b.rows(), b.cols());
}
bool IsVectorFor(const CuSubMatrix& vector, const CuSubMatrix& matrix) {
  return HasShape(vector, 1, matrix.cols());
}
bool IsColumnFor(const CuSubMatrix& column, const CuSubMatrix& matrix) {
  return HasShape(column, matrix.rows(), 1);
}
bool Divides(int block, int size) { return block > 0 && size % block == 0; }

bool Fits(const op::Fill&) { return true; }
bool Fits(const op::RandomMask&) { return true; }
bool Fits(const op::Copy& op) { return SameShape(op.out, op.in); }
bool Fits(const op::Add& op) { return SameShape(op.out, op.in); }
bool Fits(const op::Exp& op) { return SameShape(op.out, op.in); }
bool Fits(const op::Broadcast& op) { return IsVectorFor(op.row, op.out); }
bool Fits(const op::ZeroRows& op) { return IsColumnFor(op.live, op.out); }
bool Fits(const op::Densify& op) { return HasShape(op.out, op.in.rows, op.in.cols); }
bool Fits(const op::RowArgmax& op) { return IsColumnFor(op.out, op.in) && op.in.cols() > 0; }
bool Fits(const op::AddColumnSums& op) { return IsVectorFor(op.out, op.in); }
bool Fits(const op::Activate& op) { return SameShape(op.out, op.in); }

bool Fits(const op::MultiplyAdd& op) {
  return SameShape(op.out, op.in) && Divides(op.factors.rows(), op.in.rows()) &&
         Divides(op.factors.cols(), op.in.cols()) &&
         (op.offsets.empty() || SameShape(op.offsets, op.factors));
}

bool FitsPacked(const CuSubMatrix& packed, const CuSubMatrix& square) {
  const int64_t size = square.rows();
  return square.cols() == size && packed.rows() == 1 && packed.cols() == size * (size + 1) / 2;
}
bool Fits(const op::AddLowerTriangle& op) { return FitsPacked(op.out, op.in); }
bool Fits(const op::Unpack& op) { return FitsPacked(op.in, op.out); }

bool Fits(const op::Product& op) {
  const bool left_turned = op.transpose == Transpose::kLeft;
  const int inner = left_turned ? op.left.rows() : op.left.cols();
  return inner > 0 && op.out.rows() == (left_turned ? op.left.cols() : op.left.rows()) &&
         (op.transpose == Transpose::kRight ? HasShape(op.right, op.out.cols(), inner)
                                            : HasShape(op.right, inner, op.out.cols()));
}

bool Fits(const op::SparseProduct& op) {
  return op.out.rows() == op.left.rows && HasShape(op.right, op.left.cols, op.out.cols());
}

bool Fits(const op::RowDots& op) {
  return IsColumnFor(op.out, op.left) && SameShape(op.left, op.right);
}

bool Fits(const op::SparseRowDots& op) {
  return IsColumnFor(op.out, op.right) && HasShape(op.right, op.left.rows, op.left.cols);
}

bool Fits(const op::ActivateBackward& op) {
  return SameShape(op.out, op.y) && SameShape(op.out, op.y_deriv) &&
         (op.repair.empty() || (IsVectorFor(op.repair, op.out) && !SpansRow(op.function)));
}

bool Fits(const op::AddActivationSums& op) {
  return !SpansRow(op.function) && IsVectorFor(op.out, op.y) && IsVectorFor(op.slopes, op.y) &&
         (op.live.empty() || IsColumnFor(op.live, op.y));
}

bool Fits(const op::SelfRepair& op) {
  return op.out.rows() == 1 && SameShape(op.out, op.slopes) && HasShape(op.repaired, 1, 1) &&
         HasShape(op.count, 1, 1) && Divides(op.block_dim, op.out.cols());
}

bool FitsNormalize(const CuSubMatrix& x, const CuSubMatrix& y, int block_dim) {
  return Divides(block_dim, x.cols()) &&
         (SameShape(y, x) || HasShape(y, x.rows(), x.cols() + x.cols() / block_dim));
}
bool Fits(const op::Normalize& op) { return FitsNormalize(op.in, op.out, op.block_dim); }
bool Fits(const op::NormalizeBackward& op) {
  return SameShape(op.out, op.x) && FitsNormalize(op.x, op.y_deriv, op.block_dim);
}

bool FitsBatchNorm(const CuSubMatrix& x, const CuSubMatrix& memo, const op::BatchNormShape& shape) {
  return Divides(shape.block_dim, x.cols()) && shape.live_rows > 0 && shape.live_rows <= x.rows() &&
         HasShape(memo, op::BatchNormShape::kMemoRows, x.cols());
}
bool Fits(const op::BatchNorm& op) {
  return SameShape(op.out, op.in) && FitsBatchNorm(op.in, op.memo, op.shape) &&
         SameShape(op.sums, op.squares) &&
         (op.sums.empty() || HasShape(op.sums, 1, op.shape.block_dim));
}
bool Fits(const op::BatchNormBackward& op) {
  return SameShape(op.out, op.x) && SameShape(op.out, op.y_deriv) &&
         FitsBatchNorm(op.x, op.memo, op.shape);
}

size_t Area(const CuSubMatrix& matrix) {
  return static_cast<size_t>(matrix.rows()) * matrix.cols();
}

}  // namespace

void Backend::Upload(const CuSubMatrix& out, std::span<const float> values) {
  JEBENA_CHECK(values.size() == Area(out));
  if (!out.empty()) UploadRows(out, values.data());
}

void Backend::Download(const CuSubMatrix& in, std::span<float> values) {
  JEBENA_CHECK(values.size() == Area(in));
  if (!in.empty()) DownloadRows(in, values.data());
}

void Backend::Run(const Operation& operation) {
  if (std::visit([](const auto& op) { return op.out.empty(); }, operation)) return;
  JEBENA_CHECK(std::visit([](const auto& op) { return Fits(op); }, operation));
  // The planner lets matrices share memory, which turns many copies into this.
  const auto* copy = std::get_if<op::Copy>(&operation);
  if (copy != nullptr && copy->out == copy->in && copy->scale == 1) return;
  Launch(operation);
}

}  // namespace jebena
