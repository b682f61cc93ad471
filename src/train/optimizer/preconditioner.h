// The device's half of online natural gradient, for one side of a linear map.
//
// Kaldi multiplies the rows X by P and rescales them to their old norm. Here the gradient is
// multiplied instead. That is the same, needs no spliced or preconditioned copy of X, and is less
// work once X has more rows than columns. The scale needs |X P|, which follows from |X| and
// H = X V'. All this is in f32, since P takes away nearly all of the strongest directions.
#pragma once

#include <optional>
#include <span>

#include "nnet/components/gradient-pass.h"
#include "train/optimizer/fisher-estimate.h"
#include "train/optimizer/optimizer.h"

namespace jebena {

class Preconditioner {
 public:
  enum class Side { kInput, kOutput };

  // Needs dim >= 2. Measuring X is most of the cost. With a `settled_period`, from the 100th use on
  // only one in so many does that, and the others reuse its estimate and its scale.
  Preconditioner(Backend& backend, Side side, int dim, const Preconditioning& settings,
                 int settled_period = 0);

  // A use has three steps. What it learns from the rows `x` applies from the next use on.
  void Begin(std::span<const RowBatch> x, Learning learning);
  // For each batch, the caller has op::OuterProducts make this projection, which may be empty.
  [[nodiscard]] op::Projection NewProjection(Strand& strand, const RowBatch& x) const;
  void Measure(Strand& strand, const RowBatch& x, const op::Projection& projection);
  // Or both in one, for a caller that has no use for the rows itself.
  void Measure(Strand& strand, std::span<const RowBatch> x);
  // Multiplies `gradient`, which has a row per output and a column per input, by P on this side.
  // Returns the scalar `scale` times what it still needs.
  Operand Apply(Strand& strand, const CuSubMatrix& gradient, const Operand& scale);

  // The steps of learning, which an EstimateUpdate takes.
  [[nodiscard]] bool HasSums() const { return purpose_ == Purpose::kUpdate; }
  [[nodiscard]] int SizeOfProducts() const { return 2 * rank() * rank() + 1; }
  void QueueProducts(const CuSubVector& products) const;
  // It leaves the device alone, so any thread may call it.
  void UpdateEstimate(std::span<const float> products);
  // Appends what the last step needs on the device, which it then gets as `received`.
  void SendUpdate(Vector& message);
  void QueueUpdate(const CuSubVector& received);

  struct State {
    void Sync(StateArchive& archive);

    int64_t uses = 0;
    Matrix last_scale;
    Matrix directions;
    FisherEstimate::State estimate;
  };
  // It must have nothing left to learn.
  [[nodiscard]] State Save() const;
  void Restore(const State& state);

 private:
  enum class Purpose { kNone, kRescaling, kUpdate };

  enum { kFractionsLine, kSquaresLine, kScaleLine, kLines };

  void BeginMeasuring(Purpose purpose);
  // In double. It waits for the device, so it is only for the first use, a component that several
  // nodes share, and a rotation that floats cannot hold.
  void UpdateOnHost();
  void SetDirections(const Matrix& directions);
  [[nodiscard]] Vector RemovedFractions() const;

  [[nodiscard]] int rank() const { return estimate_.rank(); }
  // The parts of `memory_`.
  [[nodiscard]] CuSubMatrix Block(int number) const {
    return memory_.view().Rows(number * rank(), rank());
  }
  [[nodiscard]] CuSubMatrix Directions() const { return Block(0); }  // V.
  [[nodiscard]] CuSubMatrix Sums() const { return Block(1); }        // J.
  [[nodiscard]] CuSubMatrix Damped() const { return Block(2); }      // diag(e) V.
  [[nodiscard]] CuSubMatrix Line(int number, int size) const {
    return memory_.view().Row(3 * rank() + number).Cols(0, size);
  }
  // What P takes of the square of each column of H.
  [[nodiscard]] CuSubMatrix Fractions() const { return Line(kFractionsLine, rank()); }
  [[nodiscard]] CuSubMatrix Squares() const { return Line(kSquaresLine, 2); }  // |X|^2 and |X P|^2.
  [[nodiscard]] CuSubMatrix LastScale() const { return Line(kScaleLine, 1); }

  Backend& backend_;
  Side side_;
  int update_period_;
  int settled_period_;
  int64_t uses_ = 0;
  FisherEstimate estimate_;
  CuMatrix memory_;

  // Of the latest use.
  Purpose purpose_ = Purpose::kNone;
  bool reuses_scale_ = false;
  WriteMode mode_ = WriteMode::kOverwrite;  // For the next batch's sums.
  FisherEstimate::Sample sample_;
  std::optional<FisherEstimate::Rotation> rotation_;
};

}  // namespace jebena
