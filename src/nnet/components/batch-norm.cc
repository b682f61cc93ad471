#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/text.h"
#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

// y = (x - mean) * target_rms / sqrt(variance + epsilon), per column of a block. The mean and the
// variance are the minibatch's in training, and the stored ones in test mode.
class BatchNorm final : public ComponentOf<BatchNorm> {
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

  [[nodiscard]] int InputDim() const override { return dim_; }
  [[nodiscard]] Traits GetTraits() const override {
    return {.in_place = true,
            .backward_reads_input = !test_mode_,
            .is_batch_norm = true,
            .statistics_frozen = test_mode_,
            .fusion = FusionRole::kBatchNorm};
  }

  void Forward(const ForwardPass& pass) const override {
    const Fusion& fusion = pass.fusion;
    if (!test_mode_ && !fusion.repeats) Measure(pass);
    const CuSubMatrix& memo = pass.memo.view();
    const CuSubMatrix mean =
        test_mode_ ? pass.model.Of(test_mean_) : memo.Row(op::BatchNormShape::kMeanRow);
    const CuSubMatrix scale =
        test_mode_ ? pass.model.Of(test_scale_) : memo.Row(op::BatchNormShape::kScaleRow);
    if (fusion.bypass.empty()) {
      pass.backend.Run(op::BatchNorm{pass.out, pass.in(), mean, scale, fusion.dropout_mask});
    }
    for (const CuTile& tile : fusion.bypass) {
      const CuSubMatrix& valid = pass.valid.flags;
      pass.backend.Run(op::BatchNorm{
          RowsBeside(tile, pass.out), RowsBeside(tile, pass.in()), mean, scale, fusion.dropout_mask,
          tile.view, valid.empty() ? valid : RowsBeside(tile, valid), fusion.bypass_scale});
    }
  }

  void Backward(const BackwardPass& pass) const override {
    if (test_mode_) {
      pass.backend.Run(
          op::MultiplyAdd(pass.in_deriv(), pass.out_deriv, pass.model.Of(test_scale_)));
    } else {
      pass.backend.Run(op::BatchNormBackward{
          pass.in_deriv(), pass.in(), pass.out_deriv, pass.memo.view(), Shape(pass),
          pass.fusion.dropout_mask, pass.valid.flags, pass.fusion.relu});
    }
  }

 private:
  void Measure(const ForwardPass& pass) const {
    op::BatchNormMoments moments{.out = pass.memo.Resize(op::BatchNormShape::kMemoRows, dim_),
                                 .in = pass.in(),
                                 .shape = Shape(pass)};
    if (pass.store_statistics) {
      moments.sums = pass.model.Of(mean_);
      moments.squares = pass.model.Of(variance_);
      const int blocks = dim_ / block_dim_;
      const float samples = static_cast<float>(pass.valid.count) * static_cast<float>(blocks);
      pass.backend.Run(op::Increase(pass.model.Of(count_), samples));
    }
    pass.backend.Run(moments);
  }

  [[nodiscard]] op::BatchNormShape Shape(const Pass& pass) const {
    return {block_dim_, pass.valid.count, epsilon_, target_rms_};
  }

  int dim_ = 0;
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
Makers Family<BatchNorm>() {
  return MakersOf<BatchNorm>();
}

}  // namespace jebena
