#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/text.h"
#include "cudamatrix/eager.h"
#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

// y = (x - mean) * target_rms / sqrt(variance + epsilon), per column of a block. The mean and the
// variance are the minibatch's in training, and the stored ones in test mode.
class BatchNorm final : public ComponentOf<BatchNorm, WithDim> {
 public:
  static constexpr std::string_view kType = "BatchNormComponent";

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Setting("BlockDim", "block-dim", block_dim_, dim_);
    field.Setting("Epsilon", "epsilon", epsilon_, 0.001);
    field.Setting("TargetRms", "target-rms", target_rms_, 1);
    field.Setting("TestMode", "test-mode", test_mode_, false);
    field.Count("Count", count_);
    field.Mean("StatsMean", mean_, block_dim_, count_);
    field.Variance("StatsVar", variance_, block_dim_, count_, mean_);
    field.Derived(test_scale_);
    field.Derived(test_mean_);
  }

  void Validate() override {
    RequireBlockDim(block_dim_, dim_);
    Require(epsilon_ > 0 && target_rms_ > 0, "epsilon and target-rms must be positive");
    if (mean_.empty()) mean_.resize(block_dim_);
    if (variance_.empty()) variance_.resize(block_dim_);
  }

  void PrepareToRun(std::string_view name) override {
    if (!test_mode_) return;
    // Scripts measure the objective of a model that has not been trained yet.
    if (count_ == 0) Warn("{} has no statistics; assuming mean 0 and variance 1", Quote(name));
    test_scale_.resize(dim_);
    test_mean_.resize(dim_);
    for (int i = 0; i < dim_; ++i) {
      const double variance = count_ == 0 ? 1 : std::max(variance_[i % block_dim_], 0.0F);
      test_scale_[i] = static_cast<float>(target_rms_ / std::sqrt(variance + epsilon_));
      test_mean_[i] = count_ == 0 ? 0 : mean_[i % block_dim_];
    }
  }

  [[nodiscard]] Traits GetTraits() const override {
    return {.in_place = true,
            .backward_reads_input = !test_mode_,
            .is_batch_norm = true,
            .statistics_frozen = test_mode_,
            .fusion = FusionRole::kBatchNorm};
  }

  void Forward(const ForwardPass& pass) const override {
    const Fusion& fusion = pass.fusion;
    if (!test_mode_ && !fusion.rematerializes) Measure(pass);
    const CuSubMatrix mean = test_mode_ ? pass.model.Of(test_mean_) : Mean(pass);
    const CuSubMatrix scale = test_mode_ ? pass.model.Of(test_scale_) : Scale(pass);
    const Operand mask = OrConstant(fusion.dropout_mask, 1);
    if (fusion.bypass.empty()) {
      pass.backend.Run(op::Map{kBatchNorm, pass.out, {pass.in(), mean, scale, mask}});
    }
    for (const CuTile& tile : fusion.bypass) {
      const Operand valid =
          pass.valid.flags.empty() ? Operand(1) : RowsBeside(tile, pass.valid.flags);
      pass.backend.Run(op::Map{
          kBatchNormWithBypass,
          RowsBeside(tile, pass.out),
          {RowsBeside(tile, pass.in()), mean, scale, mask, valid, tile.view, fusion.bypass_scale}});
    }
  }

  // It reads x, which a ReLU below has to keep anyway, so that y need not be kept too.
  void Backward(const BackwardPass& pass) const override {
    Backend& backend = pass.backend;
    if (test_mode_)
      return backend.Run(
          op::MultiplyAdd(pass.in_deriv(), pass.out_deriv, pass.model.Of(test_scale_)));
    Scratch scratch(backend);
    const CuSubMatrix& mask = pass.fusion.dropout_mask;
    const auto [sum, covariance] =
        SumBoth(scratch, kMultiply, kBatchNormCovariance,
                {pass.out_deriv, OrConstant(mask, 1), pass.in(), Mean(pass)});
    const CuSubMatrix derivs = scratch.Matrix(2, dim_);
    backend.Run(op::Map{kDivide, derivs.Row(0), {sum, Samples(pass)}});
    backend.Run(op::Map{
        kBatchNormSlope, derivs.Row(1), {covariance, Samples(pass), Scale(pass), target_rms_}});
    backend.Run(op::BatchNormBackward{pass.in_deriv(), pass.in(), pass.out_deriv, Mean(pass),
                                      Scale(pass), derivs.Row(0), derivs.Row(1), mask,
                                      pass.valid.flags, pass.fusion.relu});
  }

 private:
  using enum Functor;

  // The rows of the memo, each repeated for all blocks.
  static CuSubMatrix Mean(const Pass& pass) { return pass.memo.view().Row(0); }
  static CuSubMatrix Scale(const Pass& pass) { return pass.memo.view().Row(1); }

  // Padded rows hold zeros, so they only must not be counted.
  void Measure(const ForwardPass& pass) const {
    Backend& backend = pass.backend;
    Scratch scratch(backend);
    const auto [sum, squares] = SumBoth(scratch, kIdentity, kSquare, {pass.in()});
    pass.memo.Resize(2, dim_);
    backend.Run(op::Map{kDivide, Mean(pass), {sum, Samples(pass)}});
    backend.Run(op::Map{
        kBatchNormScale, Scale(pass), {squares, Mean(pass), Samples(pass), epsilon_, target_rms_}});
    if (!pass.store_statistics || pass.valid.count == 0) return;
    sum.AddTo(pass.model.Of(mean_));
    squares.AddTo(pass.model.Of(variance_));
    backend.Run(op::Increase(pass.model.Of(count_), Samples(pass)));
  }

  // Over all rows and blocks.
  std::pair<Eager, Eager> SumBoth(Scratch& scratch, Functor first, Functor second,
                                  const Operands& in) const {
    const CuSubMatrix sums = scratch.Matrix(2, dim_);
    scratch.backend().Run(
        op::ColumnSums{first, sums.Row(0), in, WriteMode::kOverwrite, {}, second, sums.Row(1)});
    return {Eager(scratch, sums.Row(0)).SumBlocks(block_dim_),
            Eager(scratch, sums.Row(1)).SumBlocks(block_dim_)};
  }

  // A step of a loop may have only padded rows.
  [[nodiscard]] float Samples(const Pass& pass) const {
    const int blocks = dim_ / block_dim_;
    return static_cast<float>(std::max(pass.valid.count, 1)) * static_cast<float>(blocks);
  }

  int block_dim_ = 0;
  float epsilon_ = 0;
  float target_rms_ = 0;
  bool test_mode_ = false;

  double count_ = 0;
  Vector mean_;
  Vector variance_;
  Vector test_scale_;
  Vector test_mean_;
};

template <>
const Makers Family<BatchNorm>::kMakers = MakersOf<BatchNorm>();

}  // namespace jebena
