// The device's half of online natural gradient, for one side of a linear map.
//
// Kaldi multiplies the rows X by P and rescales them to their old norm. Here the gradient is
// multiplied instead, which is the same and less work, and needs only a few sums over X. All
// GEMMs are in f32, since P takes away nearly all of the strongest directions.
#pragma once

#include <optional>
#include <span>

#include "cudamatrix/cu-packed-matrix.h"
#include "cudamatrix/cu-vector.h"
#include "nnet/components/gradient-pass.h"
#include "train/optimizer/fisher-estimate.h"
#include "train/optimizer/optimizer.h"

namespace jebena {

class Preconditioner {
 public:
  enum class Side { kInput, kOutput };

  // Measuring X is most of the cost. With a `settled_period`, from the 100th call on only one in so
  // many does that, and the others reuse its estimate and its scale.
  Preconditioner(Backend& backend, Side side, int dim, const Preconditioning& settings,
                 int settled_period = 0);

  // Multiplies `gradient`, which has a row per output and a column per input, by P on this side,
  // and the scalar `scale` by what it still needs. What it learns from `x` applies from the next
  // call on.
  void Apply(const CuSubMatrix& gradient, const CuSubMatrix& scale, std::span<const RowBatch> x,
             Learning learning);

  // The steps of learning, if there is anything to learn. Only the second waits, and the third
  // leaves the device alone. Apply() makes up for them if the caller has not received the sums.
  void SendSums();
  std::optional<FisherEstimate::Sums> ReceiveSums();
  void UpdateEstimate(const FisherEstimate::Sums& sums) { estimate_->Update(sums); }
  void UploadEstimate();

  struct State {
    void Sync(StateArchive& archive);

    int64_t calls = 0;
    Matrix last_scale;
    FisherEstimate::State estimate;
  };
  // It first learns what there is to learn.
  [[nodiscard]] State Save();
  void Restore(const State& state);

 private:
  enum class Purpose { kRescaling, kUpdate };

  // Returns the number of rows.
  int64_t Measure(std::span<const RowBatch> x, Purpose purpose);
  void AddSums(const RowBatch& x, Purpose purpose);
  void Rescale(const CuSubMatrix& scale, std::span<const RowBatch> x, Purpose purpose);
  void Learn();

  // Parts of `sums_`: H'X, and below it |X|^2 and |X|^2 - |H|^2.
  [[nodiscard]] CuSubMatrix SumRows() const;
  [[nodiscard]] CuSubMatrix HX() const { return SumRows().Rows(0, rank()).Cols(0, dim()); }
  [[nodiscard]] CuSubMatrix Squares() const { return SumRows().Row(rank()).Cols(0, 2); }
  [[nodiscard]] int rank() const { return directions_.view().rows(); }
  [[nodiscard]] int dim() const { return directions_.view().cols(); }

  Backend& backend_;
  Side side_;
  int update_period_;
  int settled_period_;
  int64_t calls_ = 0;
  std::optional<FisherEstimate> estimate_;  // With one column, P is the identity.
  CuMatrix directions_;                     // V.
  CuMatrix damped_;                         // diag(e) V.
  CuTpMatrix norm_weights_;
  CuSpMatrix h_h_;  // H'H.
  CuMatrix last_scale_;

  CuVector sums_;
  std::optional<int64_t> unlearned_rows_;
  Future<Vector> sent_sums_;
};

}  // namespace jebena
