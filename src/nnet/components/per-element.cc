// y = x * scales + offsets, on each block of a row. The types differ in which of the two they have,
// and in how those are trained.
#include <limits>

#include "base/integers.h"
#include "nnet/components/component.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"

namespace jebena {

// Types without blocks leave `dim_` to Validate().
class PerElement : public WithDim {
 public:
  void Validate() override {
    if (dim_ == 0) dim_ = BlockDim();
    RequireBlockDim(BlockDim(), dim_);
  }

  [[nodiscard]] Traits GetTraits() const final { return {.in_place = true}; }

  void Forward(const ForwardPass& pass) const override {
    const auto operand = [&](const Vector& values, float neutral) {
      return values.empty() ? Operand(neutral) : pass.model.Of(values);
    };
    pass.backend.Run(op::Map{
        Functor::kMultiplyAdd, pass.out, {pass.in(), operand(scales_, 1), operand(offsets_, 0)}});
  }

  void Backward(const BackwardPass& pass) const final {
    scales_.empty() ? pass.backend.Run(op::Copy(pass.in_deriv(), pass.out_deriv))
                    : pass.backend.Run(
                          op::MultiplyAdd(pass.in_deriv(), pass.out_deriv, pass.model.Of(scales_)));
  }

  void AddGradient(const GradientPass& pass) const final {
    const auto settings = use_natural_gradient_ ? std::optional(preconditioning_) : std::nullopt;
    const auto of_scales = [&](const GradientCall& call, const CuSubMatrix& part) {
      pass.backend.Run(op::MultiplyAdd(part, call.out_deriv, call.in()));
    };
    const auto of_offsets = [&](const GradientCall& call, const CuSubMatrix& part) {
      pass.backend.Run(op::Copy(part, call.out_deriv));
    };
    if (!scales_.empty()) pass.AddRows(pass.gradient.Of(scales_), dim_, of_scales, settings);
    if (!offsets_.empty()) pass.AddRows(pass.gradient.Of(offsets_), dim_, of_offsets, settings);
  }

 protected:
  // From the file that `option` names, whose size must agree with dim=.
  static std::optional<Vector> FromFile(ConfigLine& config, std::string_view option) {
    std::optional<Vector> values = FindTensor<Vector>(config, option);
    if (!values) return values;
    const int stated = config.Get("dim", Size(*values));
    Require(stated == Size(*values), "dim={}, but {}= gives {}", stated, option, values->size());
    return values;
  }

  static Vector Drawn(ConfigLine& config, Initializer& initializer, int dim, float mean) {
    return initializer.GaussianVector(dim, config.Get("param-mean", mean),
                                      config.Get("param-stddev", 0.0F));
  }

  void InitializeScales(ConfigLine& config, Initializer& initializer, std::string_view option) {
    const std::optional<Vector> given = FromFile(config, option);
    scales_ = given ? *given : Drawn(config, initializer, GetDim(config, "dim"), 1);
  }

  // Sets dim_, and returns block-dim=.
  int GetBlockDim(ConfigLine& config) {
    dim_ = GetDim(config, "dim");
    const int block_dim = config.Get("block-dim", dim_);
    RequireBlockDim(block_dim, dim_);
    return block_dim;
  }

  Vector scales_;
  Vector offsets_;
  bool use_natural_gradient_ = false;
  Preconditioning preconditioning_;

 private:
  [[nodiscard]] int BlockDim() const { return Size(scales_.empty() ? offsets_ : scales_); }
};

class PerElementScale final : public ComponentOf<PerElementScale, Trainable<PerElement>> {
 public:
  static constexpr std::string_view kType = "PerElementScaleComponent";
  static constexpr ComponentHelp kHelp = {
      "y = s * x. The file in vector gives s, in place of the other options.",
      "dim! param-mean=1 param-stddev=0 vector"};

  void Fields(const FieldVisitor& field) override {
    field.Parameter("Params", scales_);
    field.Obsolete("IsGradient", update()->is_gradient);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    InitializeScales(config, initializer, "vector");
  }
};

class NaturalGradientPerElementScale final
    : public ComponentOf<NaturalGradientPerElementScale, Trainable<PerElement>> {
 public:
  static constexpr std::string_view kType = "NaturalGradientPerElementScaleComponent";
  static constexpr ComponentHelp kHelp = {
      "y = s * x, with natural gradient. The file in scales gives s, in place of dim.",
      "dim! param-mean=1 param-stddev=0 scales rank=8 update-period=10 num-samples-history=2000 "
      "alpha=4"};

  NaturalGradientPerElementScale() { use_natural_gradient_ = true; }

  void Fields(const FieldVisitor& field) override {
    field.Parameter("Params", scales_);
    field.Setting("IsGradient", "", update()->is_gradient, false);
    field.Setting("Rank", "rank", preconditioning_.rank, 8);
    field.Setting("UpdatePeriod", "update-period", preconditioning_.update_period, 10);
    field.Setting("NumSamplesHistory", "num-samples-history", preconditioning_.num_samples_history,
                  2000);
    field.Setting("Alpha", "alpha", preconditioning_.alpha, 4);
    float dropped = 0;
    field.Obsolete("MaxChangePerMinibatch", dropped);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    InitializeScales(config, initializer, "scales");
  }

  void Validate() override {
    PerElement::Validate();
    RequireValid(preconditioning_);
  }
};

class PerElementOffset final : public ComponentOf<PerElementOffset, Trainable<PerElement>> {
 public:
  static constexpr std::string_view kType = "PerElementOffsetComponent";
  static constexpr ComponentHelp kHelp = {
      "y = x + o, with natural gradient. The file in vector gives o.",
      "dim! block-dim=dim param-mean=0 param-stddev=0 vector use-natural-gradient=true"};

  PerElementOffset() { preconditioning_ = {.rank = 20, .is_never_frozen = true}; }

  void Fields(const FieldVisitor& field) override {
    field.Parameter("Offsets", offsets_);
    field.Obsolete("IsGradient", update()->is_gradient);
    field.Setting("Dim", "", dim_, Size(offsets_));
    field.Setting("UseNaturalGradient", "use-natural-gradient", use_natural_gradient_, true);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    const std::optional<Vector> given = FromFile(config, "vector");
    offsets_ = given ? *given : Drawn(config, initializer, GetBlockDim(config), 0);
  }
};

class ScaleAndOffset final : public ComponentOf<ScaleAndOffset, Trainable<PerElement>> {
 public:
  static constexpr std::string_view kType = "ScaleAndOffsetComponent";
  static constexpr ComponentHelp kHelp = {
      "y = s * x + o, from s = 1 and o = 0, with natural gradient.",
      "dim! block-dim=dim use-natural-gradient=true rank=20"};

  ScaleAndOffset() { preconditioning_ = {.update_period = 1, .is_never_frozen = true}; }

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Parameter("Scales", scales_);
    field.Parameter("Offsets", offsets_);
    field.Setting("UseNaturalGradient", "use-natural-gradient", use_natural_gradient_, true);
    field.Setting("Rank", "rank", preconditioning_.rank, 20);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    scales_ = initializer.GaussianVector(GetBlockDim(config), 1, 0);
    offsets_ = initializer.GaussianVector(Size(scales_), 0, 0);
  }

  void Validate() override {
    RequireBlockDim(Size(scales_), dim_);
    Require(offsets_.size() == scales_.size(), "there are {} offsets for {} scales",
            offsets_.size(), scales_.size());
    RequireValid(preconditioning_);
  }

  // Kaldi keeps the scales away from 0, because it recovers the input from the output.
  void Forward(const ForwardPass& pass) const override {
    const CuSubMatrix scales = pass.memo.Resize(1, Size(scales_));
    pass.backend.Run(
        op::Map{Functor::kClampMagnitude,
                scales,
                {pass.model.Of(scales_), 1e-4F, std::numeric_limits<float>::infinity()}});
    pass.backend.Run(op::MultiplyAdd(pass.out, pass.in(), scales, pass.model.Of(offsets_)));
  }
};

class FixedScale final : public ComponentOf<FixedScale, PerElement> {
 public:
  static constexpr std::string_view kType = "FixedScaleComponent";
  static constexpr ComponentHelp kHelp = {
      "y = s * x, never updated. s is random, unless scale or the file in scales gives it.",
      "dim! scale scales"};

  void Fields(const FieldVisitor& field) override { field.Constant("Scales", scales_); }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    if (const std::optional<Vector> given = FromFile(config, "scales")) {
      scales_ = *given;
      return;
    }
    const std::optional<float> scale = config.Find<float>("scale");
    scales_ = initializer.GaussianVector(GetDim(config, "dim"), scale.value_or(0), scale ? 0 : 1);
  }
};

class FixedBias final : public ComponentOf<FixedBias, PerElement> {
 public:
  static constexpr std::string_view kType = "FixedBiasComponent";
  static constexpr ComponentHelp kHelp = {
      "y = x + b, never updated. b is random, unless the file in bias gives it.", "dim! bias"};

  void Fields(const FieldVisitor& field) override { field.Constant("Bias", offsets_); }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    const std::optional<Vector> given = FromFile(config, "bias");
    offsets_ = given ? *given : initializer.GaussianVector(GetDim(config, "dim"), 0, 1);
  }
};

template <>
const Makers Family<PerElementScale>::kMakers =
    MakersOf<PerElementScale, NaturalGradientPerElementScale, PerElementOffset, ScaleAndOffset,
             FixedScale, FixedBias>();

}  // namespace jebena
