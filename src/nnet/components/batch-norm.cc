#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/text.h"
#include "cudamatrix/strand.h"
#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

class BatchNorm final : public ComponentOf<BatchNorm, WithDim> {
 public:
  static constexpr std::string_view kType = "BatchNormComponent";
  static constexpr ComponentHelp kHelp = {
      "y = (x - mean) * target-rms / sqrt(variance + epsilon), per column of a block. The mean "
      "and the variance are the minibatch's in training, and the stored ones in test mode.",
      "dim! block-dim=dim epsilon=0.001 target-rms=1 test-mode=false"};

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
            .takes_bfloat16 = true,
            .is_batch_norm = true,
            .statistics_frozen = test_mode_,
            .fusion = FusionRole::kBatchNorm};
  }

  void Forward(const ForwardPass& pass) const override {
    const Fusion& fusion = pass.fusion;
    // In test mode only the ReLU may want its statistics.
    if (test_mode_ ? !fusion.relu_statistics.values.empty() : !fusion.rematerializes)
      ComputeMoments(pass);
    pass.backend.Run(
        op::BatchNorm{pass.out, InputOf(pass), test_mode_ ? pass.model.Of(test_mean_) : Mean(pass),
                      test_mode_ ? pass.model.Of(test_scale_) : Scale(pass), fusion.dropout_mask,
                      pass.valid.flags, fusion.bypass, fusion.bypass_scale});
  }

  // It reads x, which a ReLU below has to keep anyway, so that y need not be kept too.
  void Backward(const BackwardPass& pass) const override {
    Backend& backend = pass.backend;
    if (test_mode_)
      return backend.Run(
          op::MultiplyAdd(pass.in_deriv(), pass.out_deriv, pass.model.Of(test_scale_)));
    Scratch scratch(backend);
    const CuSubMatrix& mask = pass.fusion.dropout_mask;
    const CuSubMatrix derivs = scratch.Matrix(2, dim_);
    backend.Run(op::BatchNormDerivMoments{derivs, InputOf(pass), pass.out_deriv, Mean(pass),
                                          Scale(pass), mask, MomentsOf(pass), pass.valid.flags});
    backend.Run(op::BatchNormBackward{pass.in_deriv(), InputOf(pass), pass.out_deriv, Mean(pass),
                                      Scale(pass), derivs.Row(0), derivs.Row(1), mask,
                                      pass.valid.flags, pass.fusion.relu});
  }

 private:
  static op::BatchNormInput InputOf(const Pass& pass) {
    return {pass.in(), pass.fusion.input_needs_relu};
  }

  // The rows of the memo, each repeated for all blocks.
  static CuSubMatrix Mean(const Pass& pass) { return pass.memo.view().Row(0); }
  static CuSubMatrix Scale(const Pass& pass) { return pass.memo.view().Row(1); }

  void ComputeMoments(const ForwardPass& pass) const {
    op::BatchNormMoments moments{pass.memo.Resize(2, dim_), InputOf(pass), MomentsOf(pass),
                                 epsilon_};
    moments.relu = pass.fusion.relu_statistics;
    if (pass.store_statistics && !test_mode_ && pass.valid.count > 0) {
      moments.sums = pass.model.Of(mean_);
      moments.squares = pass.model.Of(variance_);
      Strand(pass.backend).Run(op::Increase(pass.model.Of(count_), moments.moments.samples));
    }
    pass.backend.Run(moments);
  }

  // A step of a loop may have only padded rows.
  [[nodiscard]] op::Moments MomentsOf(const Pass& pass) const {
    const int blocks = dim_ / block_dim_;
    const auto rows = static_cast<float>(std::max(pass.valid.count, 1));
    return {block_dim_, rows * static_cast<float>(blocks), target_rms_};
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
