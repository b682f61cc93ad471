#include "train/optimizer/preconditioner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/integers.h"
#include "base/log.h"

namespace jebena {
namespace {

constexpr WriteMode kAdd = WriteMode::kAccumulate;

// The trainer drops a minibatch that overflows, and the estimate must outlive it.
bool IsUsable(const FisherEstimate::Sample& sample) {
  return sample.rows > 0 && std::isfinite(sample.squares);
}

op::SplicedRows RowsOf(const RowBatch& x) { return {x.rows, x.tiles, x.ends_with_one}; }

}  // namespace

Preconditioner::Preconditioner(Backend& backend, Side side, int dim,
                               const Preconditioning& settings, int settled_period)
    : backend_(backend),
      side_(side),
      update_period_(settings.update_period),
      settled_period_(settled_period),
      estimate_(dim, settings),
      memory_(backend) {
  backend.Run(op::Fill(memory_.Resize(3 * rank() + kLines, dim)));
  SetDirections(estimate_.FirstDirections());
  backend.Upload(LastScale(), Vector{1});
}

void Preconditioner::Begin(std::span<const RowBatch> x, Learning learning) {
  constexpr int kStartingRounds = 3;
  constexpr int kEagerUses = 10;
  constexpr int kSettledUses = 100;
  if (HasSums()) UpdateOnHost();  // Several nodes share the component.
  for (int round = 0; uses_ == 0 && round < kStartingRounds; ++round) {
    BeginMeasuring(Purpose::kUpdate);
    {
      Strand strand(backend_);
      Measure(strand, x);
    }
    UpdateOnHost();
    if (sample_.rows <= rank()) break;  // One round has found all the directions that there are.
  }
  const bool may_learn = learning == Learning::kOn;
  reuses_scale_ = settled_period_ > 0 && uses_ >= kSettledUses;
  if (reuses_scale_) {
    // Backstitch's frozen pass must not use up the turn.
    const bool learns = may_learn && (uses_++ - kSettledUses) % settled_period_ == 0;
    return BeginMeasuring(learns ? Purpose::kUpdate : Purpose::kNone);
  }
  const bool is_turn = uses_ <= kEagerUses || (uses_ - kEagerUses) % update_period_ == 0;
  ++uses_;
  BeginMeasuring(may_learn && is_turn ? Purpose::kUpdate : Purpose::kRescaling);
}

void Preconditioner::BeginMeasuring(Purpose purpose) {
  purpose_ = purpose;
  mode_ = WriteMode::kOverwrite;
  sample_ = {};
}

op::Projection Preconditioner::NewProjection(Strand& strand, const RowBatch& x) const {
  if (purpose_ == Purpose::kNone || (x.tiles.empty() && !x.ends_with_one)) return {};
  return {strand.Matrix(x.rows, rank()), strand.Matrix(1, x.rows), Directions()};
}

void Preconditioner::Measure(Strand& strand, const RowBatch& x, const op::Projection& projection) {
  sample_.rows += x.valid.count;
  if (projection.empty()) return;
  const CuSubMatrix& h = projection.out;
  const WriteMode mode = std::exchange(mode_, kAdd);
  if (purpose_ == Purpose::kUpdate) {
    if (!x.valid.flags.empty()) backend_.Run(op::ZeroRows{h, x.valid.flags});
    backend_.Run(op::OuterProducts{Sums(), h, RowsOf(x), mode});
  }
  // The two nearly cancel, so they are subtracted row by row, before the long sum rounds them.
  const CuSubMatrix removed = strand.Matrix(x.rows, 1);
  strand.Run(op::RowSums{Functor::kWeightedSquare, removed, {h, Fractions()}});
  strand.Run(op::ColumnSums{Functor::kIdentity,
                            Squares().Cols(0, 1),
                            {projection.squares.AsColumn(), removed},
                            mode,
                            x.valid.flags,
                            Functor::kSubtract,
                            Squares().Cols(1, 1)});
}

void Preconditioner::Measure(Strand& strand, std::span<const RowBatch> x) {
  for (const RowBatch& batch : x) {
    const op::Projection projection = NewProjection(strand, batch);
    if (!projection.empty())
      backend_.Run(op::OuterProducts{.x = RowsOf(batch), .of_x = projection});
    Measure(strand, batch, projection);
  }
}

Operand Preconditioner::Apply(Strand& strand, const CuSubMatrix& gradient, const Operand& scale) {
  const auto rescale = [&](const CuSubMatrix& out, const Operand& factor) {
    const double least = 1 - std::ranges::max(estimate_.damping());
    strand.Run(op::Map{
        Functor::kNaturalGradientScale,
        out,
        {factor, Squares().Cols(0, 1), Squares().Cols(1, 1), static_cast<float>(least * least)}});
  };
  const CuSubMatrix rescaled = strand.Matrix(1, 1);
  if (reuses_scale_) {
    if (purpose_ != Purpose::kNone) rescale(LastScale(), 1);
    strand.Run(op::Map{Functor::kMultiply, rescaled, {scale, LastScale()}});
  } else {
    rescale(rescaled, scale);
  }

  if (side_ == Side::kInput) {
    const CuSubMatrix half = strand.Matrix(gradient.rows(), rank());
    strand.Run(op::Gemm{half, gradient, Directions(), Transpose::kRight});
    strand.Run(op::Gemm{gradient, half, Damped(), Transpose::kNeither, -1, kAdd});
  } else {
    const CuSubMatrix half = strand.Matrix(rank(), gradient.cols());
    strand.Run(op::Gemm{half, Directions(), gradient});
    strand.Run(op::Gemm{gradient, Damped(), half, Transpose::kLeft, -1, kAdd});
  }
  return rescaled;
}

void Preconditioner::UpdateOnHost() {
  backend_.JoinStrands();
  const Matrix all = Download(backend_, memory_.view());
  sample_.squares = all(3 * rank() + kSquaresLine, 0);
  purpose_ = Purpose::kNone;
  if (!IsUsable(sample_)) return;
  const int dim = estimate_.dim();
  SetDirections(estimate_.UpdateExactly(sample_, all.Block(0, rank(), 0, dim),
                                        all.Block(rank(), rank(), 0, dim)));
}

void Preconditioner::QueueProducts(const CuSubVector& products) const {
  Strand strand(backend_);
  const int size = SizeOfProducts() - 1;
  strand.Run(op::Gemm{products.Range(0, size).AsMatrix(rank(), 2 * rank()), Sums(),
                      memory_.view().Rows(0, 2 * rank()), Transpose::kRight});
  strand.Run(op::Copy(products.Range(size, 1).AsRow(), Squares().Cols(0, 1)));
}

void Preconditioner::UpdateEstimate(std::span<const float> products) {
  sample_.squares = products.back();
  if (!IsUsable(sample_)) purpose_ = Purpose::kNone;
  if (!HasSums()) return;
  rotation_ =
      estimate_.Update(sample_, {rank(), 2 * rank(), Vector(products.begin(), products.end() - 1)});
}

void Preconditioner::SendUpdate(Vector& message) {
  if (!HasSums()) return;
  if (!rotation_) {
    LogVerbose(2, "Natural gradient's estimate of rank {} in {} dimensions needs double", rank(),
               estimate_.dim());
    return UpdateOnHost();
  }
  purpose_ = Purpose::kNone;
  const auto append = [&](const auto& values) {
    message.insert(message.end(), values.begin(), values.end());
  };
  append(rotation_->matrix.values());
  append(rotation_->keep);
  append(estimate_.damping());
  append(RemovedFractions());
}

void Preconditioner::QueueUpdate(const CuSubVector& received) {
  if (!std::exchange(rotation_, std::nullopt)) return;
  const CuSubMatrix rows = received.AsMatrix(rank() + 3, rank());
  const CuSubMatrix keep = rows.Row(rank()).AsColumn();
  const CuSubMatrix damping = rows.Row(rank() + 1).AsColumn();
  Strand strand(backend_);
  strand.Run(op::MultiplyAdd(Sums(), Directions(), keep, Sums()));
  strand.Run(op::Gemm{Directions(), rows.Rows(0, rank()), Sums()});
  strand.Run(op::MultiplyAdd(Damped(), Directions(), damping));
  strand.Run(op::Copy(Fractions(), rows.Row(rank() + 2)));
}

Vector Preconditioner::RemovedFractions() const {
  Vector fractions;
  for (const double e : estimate_.damping()) fractions.push_back(static_cast<float>(e * (2 - e)));
  return fractions;
}

void Preconditioner::SetDirections(const Matrix& directions) {
  Matrix damped = directions;
  for (int row = 0; row < rank(); ++row) {
    for (float& value : damped.Row(row)) value *= static_cast<float>(estimate_.damping()[row]);
  }
  backend_.Upload(Directions(), directions.values());
  backend_.Upload(Damped(), damped.values());
  backend_.Upload(Fractions(), RemovedFractions());
}

void Preconditioner::State::Sync(StateArchive& archive) {
  archive.Sync(uses);
  archive.Sync(last_scale);
  archive.Sync(directions);
  archive.Sync(estimate.excess);
  archive.Sync(estimate.floor);
}

Preconditioner::State Preconditioner::Save() const {
  JEBENA_CHECK(!HasSums());
  return {uses_, Download(backend_, LastScale()), Download(backend_, Directions()),
          estimate_.state()};
}

void Preconditioner::Restore(const State& state) {
  Require(state.directions.rows() == rank() && state.directions.cols() == estimate_.dim() &&
              Size(state.estimate.excess) == rank(),
          "the checkpoint's estimate of natural gradient is of another network");
  uses_ = state.uses;
  if (state.last_scale.values().size() == 1)
    backend_.Upload(LastScale(), state.last_scale.values());
  estimate_.SetState(state.estimate);
  SetDirections(state.directions);
}

}  // namespace jebena
