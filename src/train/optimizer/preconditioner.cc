#include "train/optimizer/preconditioner.h"

#include <cmath>
#include <utility>

#include "cudamatrix/scratch.h"

namespace jebena {

Preconditioner::Preconditioner(Backend& backend, Side side, int dim,
                               const Preconditioning& settings, int settled_period)
    : backend_(backend),
      side_(side),
      update_period_(settings.update_period),
      settled_period_(settled_period),
      directions_(backend, Access::kReadOnly),
      damped_(backend, Access::kReadOnly),
      norm_weights_(backend),
      h_h_(backend),
      last_scale_(backend),
      sums_(backend) {
  if (dim == 1) return;
  estimate_.emplace(dim, settings);
  UploadEstimate();
  if (settled_period > 0) last_scale_.Assign({1, 1, {1}});
  sums_.Resize((rank() + 1) * PaddedStride(dim));
}

void Preconditioner::Apply(const CuSubMatrix& gradient, const CuSubMatrix& scale,
                           std::span<const RowBatch> x, Learning learning) {
  constexpr int kStartingRounds = 3;
  constexpr int kEagerCalls = 10;
  constexpr int kSettledCalls = 100;
  if (!estimate_) return;
  Learn();
  for (int round = 0; calls_ == 0 && round < kStartingRounds; ++round) {
    const int64_t rows = Measure(x, Purpose::kUpdate);
    Learn();
    if (rows <= rank()) break;  // One round has found all the directions that there are.
  }
  if (settled_period_ > 0 && calls_ >= kSettledCalls) {
    // Backstitch's frozen pass must not use up the turn.
    if (learning == Learning::kOn && (calls_++ - kSettledCalls) % settled_period_ == 0) {
      backend_.Run(op::Fill(last_scale_.view(), 1));
      Rescale(last_scale_.view(), x, Purpose::kUpdate);
    }
    backend_.Run(op::MultiplyAdd(scale, scale, last_scale_.view()));
  } else {
    const bool learns = learning == Learning::kOn &&
                        (calls_ <= kEagerCalls || (calls_ - kEagerCalls) % update_period_ == 0);
    ++calls_;
    Rescale(scale, x, learns ? Purpose::kUpdate : Purpose::kRescaling);
  }

  Scratch scratch(backend_);
  constexpr WriteMode kAdd = WriteMode::kAccumulate;
  if (side_ == Side::kInput) {
    const CuSubMatrix half = scratch.Matrix(gradient.rows(), rank());
    backend_.Run(op::Gemm{half, gradient, directions_.view(), Transpose::kRight});
    backend_.Run(op::Gemm{gradient, half, damped_.view(), Transpose::kNeither, -1, kAdd});
  } else {
    const CuSubMatrix half = scratch.Matrix(rank(), gradient.cols());
    backend_.Run(op::Gemm{half, directions_.view(), gradient});
    backend_.Run(op::Gemm{gradient, damped_.view(), half, Transpose::kLeft, -1, kAdd});
  }
}

void Preconditioner::Rescale(const CuSubMatrix& scale, std::span<const RowBatch> x,
                             Purpose purpose) {
  Measure(x, purpose);
  // H'H = (H'X) V', which is less work than a sum over the rows.
  if (purpose == Purpose::kUpdate) h_h_.AddGemm(HX(), directions_.view(), Transpose::kRight);
  Scratch scratch(backend_);
  const CuSubMatrix inside = scratch.Matrix(1, 1);
  norm_weights_.TraceOfProduct(inside, h_h_);
  backend_.Run(op::Map{Functor::kNaturalGradientScale,
                       scale,
                       {scale, Squares().Cols(0, 1), Squares().Cols(1, 1), inside}});
}

CuSubMatrix Preconditioner::SumRows() const {
  return sums_.view().AsMatrix(rank() + 1, PaddedStride(dim()));
}

int64_t Preconditioner::Measure(std::span<const RowBatch> x, Purpose purpose) {
  h_h_.SetZero(rank());
  backend_.Run(op::Fill(purpose == Purpose::kUpdate ? SumRows() : Squares()));
  int64_t rows = 0;
  for (const RowBatch& batch : x) {
    rows += batch.valid.count;
    if (!batch.tiles.empty()) AddSums(batch, purpose);
  }
  if (purpose == Purpose::kUpdate) unlearned_rows_ = rows;
  return rows;
}

void Preconditioner::AddSums(const RowBatch& x, Purpose purpose) {
  Scratch scratch(backend_);
  const CuSubMatrix h = scratch.Matrix(x.rows, rank());
  const CuSubMatrix squares = scratch.Matrix(2, x.rows);
  const CuSubMatrix of_x = squares.Row(0).AsColumn();
  const CuSubMatrix of_h = squares.Row(1).AsColumn();
  backend_.Run(op::Fill(h));
  backend_.Run(op::Fill(squares.Row(0)));
  backend_.Run(op::TdnnGemm{.out = h,
                            .x = x.tiles,
                            .weights = directions_.view(),
                            .mode = WriteMode::kAccumulate,
                            .x_squares = of_x});
  if (!x.valid.flags.empty()) backend_.Run(op::ZeroRows{h, x.valid.flags});
  // The two nearly cancel, so they are subtracted row by row, before the long sum rounds them.
  backend_.Run(op::RowDots(of_h, h, h));
  backend_.Run(op::ColumnSums{Functor::kIdentity,
                              Squares().Cols(0, 1),
                              {of_x, of_h},
                              WriteMode::kAccumulate,
                              x.valid.flags,
                              Functor::kSubtract,
                              Squares().Cols(1, 1)});

  if (purpose == Purpose::kUpdate) {
    backend_.Run(op::TdnnGemmGradient{HX(), h, x.tiles});
  } else {
    h_h_.AddGemm(h, h, Transpose::kLeft);
  }
}

void Preconditioner::SendSums() {
  if (unlearned_rows_ && !sent_sums_) sent_sums_ = backend_.DownloadAsync(sums_.view());
}

void Preconditioner::Learn() {
  const std::optional<FisherEstimate::Sums> sums = ReceiveSums();
  if (!sums) return;
  UpdateEstimate(*sums);
  UploadEstimate();
}

std::optional<FisherEstimate::Sums> Preconditioner::ReceiveSums() {
  if (!unlearned_rows_) return std::nullopt;
  SendSums();
  const Matrix sums(rank() + 1, PaddedStride(dim()), std::exchange(sent_sums_, nullptr)());
  const int64_t rows = *std::exchange(unlearned_rows_, std::nullopt);
  const float x_squares = sums(rank(), 0);
  // The trainer drops a minibatch that overflows, and the estimate must outlive it.
  if (rows == 0 || !std::isfinite(x_squares)) return std::nullopt;
  return FisherEstimate::Sums{rows, x_squares, sums.Block(0, rank(), 0, dim())};
}

void Preconditioner::UploadEstimate() {
  Matrix directions = estimate_->directions();
  directions_.Assign(directions);
  for (int row = 0; row < directions.rows(); ++row) {
    for (float& value : directions.Row(row)) value *= static_cast<float>(estimate_->damping()[row]);
  }
  damped_.Assign(directions);
  norm_weights_.Assign(estimate_->norm_weights());
}

void Preconditioner::State::Sync(StateArchive& archive) {
  archive.Sync(calls);
  archive.Sync(last_scale);
  archive.Sync(estimate.directions);
  archive.Sync(estimate.excess);
  archive.Sync(estimate.floor);
}

Preconditioner::State Preconditioner::Save() {
  Learn();
  return {calls_, Download(backend_, last_scale_.view()),
          estimate_ ? estimate_->state() : FisherEstimate::State()};
}

void Preconditioner::Restore(const State& state) {
  if (!estimate_) return;
  calls_ = state.calls;
  if (settled_period_ > 0 && state.last_scale.values().size() == 1)
    last_scale_.Assign(state.last_scale);
  estimate_->Restore(state.estimate);
  UploadEstimate();
}

}  // namespace jebena
