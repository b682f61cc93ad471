#include "nnet/components/component.h"
#include "nnet/components/pass.h"
#include "nnet/config-line.h"

namespace jebena {

class Normalize final : public ComponentOf<Normalize, WithDim> {
 public:
  static constexpr std::string_view kType = "NormalizeComponent";
  static constexpr ComponentHelp kHelp = {
      "Scales each block of a row to the root mean square target-rms. With add-log-stddev, each "
      "block is followed by the log of the one that it had. Give it dim or input-dim.",
      "dim input-dim block-dim=dim target-rms=1 add-log-stddev=false"};

  void Fields(const FieldVisitor& field) override {
    int old_spelling = 0;
    field.Obsolete("Dim", old_spelling, "dim");
    field.Setting("InputDim", "input-dim", dim_, old_spelling);
    field.Setting("BlockDim", "block-dim", block_dim_, dim_, Stored::kUnlessDefault);
    field.Setting("TargetRms", "target-rms", target_rms_, 1);
    field.Setting("AddLogStddev", "add-log-stddev", add_log_stddev_, false);
    Vector dropped_averages;
    double dropped_count = 0;
    field.Obsolete("ValueAvg", dropped_averages);
    field.Obsolete("DerivAvg", dropped_averages);
    field.Obsolete("Count", dropped_count);
  }

  void Initialize(ConfigLine& config, Initializer& /*initializer*/) override {
    if (!config.Find<int>("input-dim")) dim_ = config.Get<int>("dim");
  }

  void Validate() override {
    RequireBlockDim(block_dim_, dim_);
    Require(target_rms_ > 0, "target-rms must be positive");
  }

  [[nodiscard]] int OutputDim() const override {
    return add_log_stddev_ ? dim_ + dim_ / block_dim_ : dim_;
  }
  [[nodiscard]] Traits GetTraits() const override {
    return {.in_place = !add_log_stddev_, .backward_reads_input = true};
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::Normalize{pass.out, pass.in(), block_dim_, target_rms_});
  }

  void Backward(const BackwardPass& pass) const override {
    pass.backend.Run(
        op::NormalizeBackward{pass.in_deriv(), pass.in(), pass.out_deriv, block_dim_, target_rms_});
  }

 private:
  int block_dim_ = 0;
  float target_rms_ = 0;
  bool add_log_stddev_ = false;
};

template <>
const Makers Family<Normalize>::kMakers = MakersOf<Normalize>();

}  // namespace jebena
