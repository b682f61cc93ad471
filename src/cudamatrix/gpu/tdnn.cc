#include "cudamatrix/gpu/tdnn.h"

#include "cudamatrix/gpu/copy-fusion.h"
#include "cudamatrix/gpu/taps.h"
#include "cudamatrix/gpu/tasks.h"
#include "cudamatrix/scratch.h"

namespace jebena::gpu {
namespace {

constexpr WriteMode kSet = WriteMode::kOverwrite;
constexpr WriteMode kAdd = WriteMode::kAccumulate;

// The columns of x from its first tile to its last.
struct Extent {
  explicit Extent(CuTiledMatrix x) : first(x.front().first_col) {
    for (const CuTile& tile : x) cols = std::max(cols, tile.first_col + tile.view.cols() - first);
  }
  Extent(int first_col, int count) : first(first_col), cols(count) {}

  int first;
  int cols = 0;
};

// One operation's launches: the copies before, the GEMMs, sums along rows, and the copies after.
class Launches {
 public:
  Launches(Launcher& gpu, CuTiledMatrix x, const CuSubMatrix& y, Precision precision)
      : gpu_(gpu), scratch_(gpu.backend()), precision_(precision) {
    const auto is_bfloat16 = [](const CuTile& tile) { return tile.view.IsBfloat16(); };
    if (y.IsBfloat16() || std::ranges::any_of(x, is_bfloat16)) type_ = ElementType::kBfloat16;
  }

  void Forward(const op::TdnnGemm& op) {
    const op::SplicedRows x{op.out.rows(), op.x};
    if (const std::optional<Taps> taps = TapsToStack(x, op.out.cols())) {
      if (op.mode == kSet) after_.Write(op.out, OrConstant(op.bias, 0));
      return AddStacked(op.out, *taps, Rounded(taps->source), op.weights, precision_);
    }
    const Extent extent(op.x);
    const CuSubMatrix spliced = Spliced(x, extent);
    const CuSubMatrix weights = Rounded(op.weights.Cols(extent.first, extent.cols), spliced.cols());
    if (op.bias.empty())
      return Multiply({op.out, spliced, weights, Transpose::kRight, 1, op.mode, precision_});
    // cuBLASLt wants the bias in the type of the result.
    with_epilogues_.emplace_back(op::Affine{
        op.out, spliced, weights, op.out.IsPlain() ? op.bias : Rounded(op.bias), precision_});
  }

  void Backward(const op::TdnnGemmBackward& op) {
    const CuTiledMatrix tiles = op.x_deriv;
    const int rows = op.y_deriv.rows();
    std::optional<Taps> taps = TapsToStack({rows, tiles}, op.y_deriv.cols());
    if (taps && Rewrites(*taps)) taps.reset();
    const bool is_direct = taps || tiles.size() == 1;  // The GEMM writes the tiles itself.
    const bool starts_in_gemms = is_direct && CanStartInGemms(op);
    const bool starts_after =
        !is_direct && std::ranges::all_of(op.start.copies, [&](const auto& copy) {
          return copy.from.is_constant && !Overlap(copy.to, op.y_deriv).exists;
        });
    for (const op::ScaledCopy& copy : op.start.copies) {
      if (!starts_in_gemms) (starts_after ? after_ : before_).Write(copy);
    }

    op::Gemm gemm{.mode = kAdd, .precision = precision_};
    if (taps) {
      for (const CuTile& tile : tiles) {
        if (tile.mode == kSet) before_.Write(tile.view, 0);
      }
      gemm.out = taps->source;
      gemm.left = Spread(op.y_deriv, *taps);
      gemm.right = Stacked(op.weights, *taps);
    } else if (is_direct) {
      const CuTile& tile = tiles.front();
      gemm.out = tile.view;
      gemm.left = Rounded(RowsBeside(tile, op.y_deriv));
      gemm.right = Rounded(ColsBelow(tile, op.weights));
      gemm.mode = tile.mode;
    } else {
      const Extent extent(tiles);
      gemm.out = scratch_.Matrix(rows, extent.cols, type_);
      gemm.left = Rounded(op.y_deriv);
      gemm.right = Rounded(op.weights.Cols(extent.first, extent.cols));
      gemm.mode = kSet;
      for (const CuTile& tile : tiles) {
        after_.Write(
            tile.view,
            RowsBeside(tile, gemm.out).Cols(tile.first_col - extent.first, tile.view.cols()),
            tile.mode);
      }
    }
    if (!starts_in_gemms) return Multiply(gemm);
    for (const op::ScaledCopy& copy : op.start.copies) MultiplyOnto(copy, gemm);
  }

  void Gradient(const op::OuterProducts& op) {
    const std::optional<Taps> taps = TapsToStack(op.x, std::max(op.sum.rows(), op.of_x.out.cols()));
    const bool reads_y_deriv = !op.of_y_deriv.empty() || (!taps && !op.sum.empty());
    const CuSubMatrix y_deriv = reads_y_deriv ? Rounded(op.y_deriv) : CuSubMatrix();
    Project(op.of_y_deriv, y_deriv);
    if (op.sum.empty() && op.of_x.empty()) return;
    if (taps) {
      const CuSubMatrix source = Rounded(taps->source);
      if (!op.sum.empty()) SumStacked(op, *taps, source);
      if (!op.of_x.empty()) ProjectStacked(op.of_x, op.x, *taps, source);
      return;
    }
    const int cols = std::max(op.sum.cols(), op.of_x.directions.cols());
    const CuSubMatrix x = Spliced(op.x, {0, cols});
    Project(op.of_x, x);
    if (op.sum.empty()) return;
    if (x.cols() == cols)
      return Multiply({op.sum, y_deriv, x, Transpose::kLeft, 1, op.mode, precision_});
    const CuSubMatrix padded = scratch_.Matrix(op.sum.rows(), x.cols());
    Multiply({padded, y_deriv, x, Transpose::kLeft, 1, kSet, precision_});
    after_.Write(op.sum, padded.Cols(0, cols), op.mode);
  }

  void Enqueue() {
    before_.Enqueue(gpu_);
    for (const op::Fused& gemm : with_epilogues_) gpu_.backend().Run(gemm);
    for (const op::Gemm& gemm : gemms_) gpu_.backend().Run(gemm);
    EnqueueTasks(gpu_.backend(), edges_);
    EnqueueOneOrMore(gpu_, row_sums_);
    after_.Enqueue(gpu_);
  }

 private:
  void Multiply(const op::Gemm& gemm) { gemms_.push_back(gemm); }

  // The GEMM's part for the rows that the copy would have started.
  void MultiplyOnto(const op::ScaledCopy& copy, op::Gemm gemm) {
    gemm.left = gemm.left.Rows(FirstRowIn(gemm.out, {copy.to}), copy.to.rows());
    gemm.out = copy.to;
    gemm.mode = kSet;
    // For an edge of a few rows in f32, cuBLAS takes ten times as long as our own kernel.
    constexpr int kFewRows = 64;
    if (!copy.from.is_constant) {
      with_epilogues_.emplace_back(op::GemmWithAddend{gemm, copy.from.view, copy.scale});
    } else if (gemm.out.rows() <= kFewRows && !gemm.HasBfloat16()) {
      edges_.emplace_back(gemm);
    } else {
      Multiply(gemm);
    }
  }

  // In the operands' type, and with zeros up to so many columns.
  CuSubMatrix Rounded(const CuSubMatrix& matrix, int least_cols = 0) {
    const int cols = std::max(matrix.cols(), least_cols);
    if (matrix.type() == type_ && matrix.cols() == cols) return matrix;
    const CuSubMatrix copy = scratch_.Matrix(matrix.rows(), cols, type_);
    before_.Write(copy.Cols(0, matrix.cols()), matrix);
    before_.Write(copy.Cols(matrix.cols(), cols - matrix.cols()), 0);
    return copy;
  }

  // A copy may get more columns, of zeros, so that tensor cores apply.
  CuSubMatrix Spliced(const op::SplicedRows& x, const Extent& extent) {
    constexpr int kTensorCoreMultiple = 8;
    if (IsOneTile(x, extent.cols)) return Rounded(x.tiles.front().view);
    const bool is_exact = type_ == ElementType::kFloat32 && precision_ == Precision::kFloat;
    const CuSubMatrix copy =
        scratch_.Matrix(x.rows, RoundUp(extent.cols, is_exact ? 1 : kTensorCoreMultiple), type_);
    before_.Write(copy, 0);
    for (const CuTile& tile : x.tiles)
      before_.Write(RowsBeside(tile, copy).Cols(tile.first_col - extent.first, tile.view.cols()),
                    tile.view);
    if (x.ends_with_one) before_.Write(copy.Cols(extent.cols - 1, 1), 1);
    return copy;
  }

  CuSubMatrix Stacked(const CuSubMatrix& weights, const Taps& taps) {
    const int height = weights.rows();
    const CuSubMatrix copy = scratch_.Matrix(taps.count() * height, taps.source.cols(), type_);
    for (int tap = 0; tap < taps.count(); ++tap)
      before_.Write(copy.Rows(tap * height, height),
                    weights.Cols(taps.first_cols[tap], copy.cols()));
    return copy;
  }

  // For each row of the source and each tap, the derivative of the results that read it so.
  CuSubMatrix Spread(const CuSubMatrix& y_deriv, const Taps& taps) {
    const CuSubMatrix copy =
        scratch_.Matrix(taps.source.rows(), taps.count() * y_deriv.cols(), type_);
    before_.Write(copy, 0);
    for (const CuTile& tile : taps.tiles)
      before_.Write(taps.PartOf(tile, copy), RowsBeside(tile, y_deriv), kAdd);
    return copy;
  }

  // out += x * weights'.
  void AddStacked(const CuSubMatrix& out, const Taps& taps, const CuSubMatrix& source,
                  const CuSubMatrix& weights, Precision precision) {
    const CuSubMatrix products =
        scratch_.Matrix(source.rows(), taps.count() * out.cols(), out.type());
    Multiply({products, source, Stacked(weights, taps), Transpose::kRight, 1, kSet, precision});
    for (const CuTile& tile : taps.tiles)
      after_.Write(RowsBeside(tile, out), taps.PartOf(tile, products), kAdd);
  }

  void SumStacked(const op::OuterProducts& op, const Taps& taps, const CuSubMatrix& source) {
    const int height = op.sum.rows();
    const CuSubMatrix stacked = scratch_.Matrix(taps.count() * height, source.cols());
    Multiply({stacked, Spread(op.y_deriv, taps), source, Transpose::kLeft, 1, kSet, precision_});
    if (op.mode == kSet) after_.Write(op.sum, 0);
    for (int tap = 0; tap < taps.count(); ++tap) {
      after_.Write(op.sum.Cols(taps.first_cols[tap], source.cols()),
                   stacked.Rows(tap * height, height), op.mode);
    }
    if (!op.x.ends_with_one) return;
    const CuSubVector bias = scratch_.Vector(height);
    gpu::Enqueue(gpu_, op::ColumnSums{Functor::kIdentity, bias.AsRow(), {op.y_deriv}});
    after_.Write(op::LastCol(op.sum), bias.AsColumn(), op.mode);
  }

  void Project(const op::Projection& projection, const CuSubMatrix& rows) {
    if (projection.empty()) return;
    Multiply(
        {projection.out, rows, Rounded(projection.directions, rows.cols()), Transpose::kRight});
    row_sums_.emplace_back(op::RowDots(projection.squares.AsColumn(), rows, rows));
  }

  void ProjectStacked(const op::Projection& projection, const op::SplicedRows& x, const Taps& taps,
                      const CuSubMatrix& source) {
    const CuSubVector bias = scratch_.Vector(x.ends_with_one ? projection.out.cols() : 0);
    before_.Write(bias.AsColumn(), op::LastCol(projection.directions));
    after_.Write(projection.out, OrConstant(bias.AsRow(), 0));
    AddStacked(projection.out, taps, source, projection.directions, Precision::kFloat);

    const CuSubMatrix of_source = scratch_.Matrix(source.rows(), 1);
    row_sums_.emplace_back(op::RowDots(of_source, source, source));
    const CuSubMatrix squares = projection.squares.AsColumn();
    after_.Write(squares, x.ends_with_one ? 1.0F : 0.0F);
    for (const CuTile& tile : taps.tiles) {
      after_.Write(RowsBeside(tile, squares),
                   of_source.Rows(FirstRowIn(taps.source, tile), tile.view.rows()), kAdd);
    }
  }

  Launcher& gpu_;
  Scratch scratch_;
  Precision precision_;
  ElementType type_ = ElementType::kFloat32;  // Of the GEMMs' operands.
  CopyFusion before_;
  std::vector<op::Fused> with_epilogues_;
  std::vector<op::Gemm> gemms_;
  std::vector<op::Task> edges_;
  std::vector<op::Task> row_sums_;
  CopyFusion after_;
};

}  // namespace

void Enqueue(Launcher& gpu, const op::TdnnGemm& op) {
  if (op.x.empty() || !op.x_squares.empty()) return op.Decompose(gpu.backend());
  Launches launches(gpu, op.x, op.out, op.precision);
  launches.Forward(op);
  launches.Enqueue();
  if (op.applies_relu) Enqueue(gpu, op::Map{Functor::kRelu, op.out, {op.out}});
}

void Enqueue(Launcher& gpu, const op::TdnnGemmBackward& op) {
  if (op.x_deriv.empty()) return Enqueue(gpu, op.start);
  Launches launches(gpu, op.x_deriv, op.y_deriv, op.precision);
  launches.Backward(op);
  launches.Enqueue();
}

void Enqueue(Launcher& gpu, const op::TdnnGemmGradient& op) {
  if (op.x.empty()) return;
  Enqueue(gpu,
          op::OuterProducts{op.out, op.y_deriv, {op.y_deriv.rows(), op.x}, kAdd, op.precision});
}

void Enqueue(Launcher& gpu, const op::OuterProducts& op) {
  Launches launches(gpu, op.x.tiles, op.y_deriv, op.precision);
  launches.Gradient(op);
  launches.Enqueue();
}

}  // namespace jebena::gpu
