// The linear maps that read one frame. They differ in how they are updated and stored.
#include "nnet/components/initializer.h"
#include "nnet/components/linear-map.h"
#include "nnet/components/options.h"

namespace jebena {

// The maps that must have a bias.
class WithBias : public LinearMap {
 public:
  void Validate() final {
    preconditioning_.out.alpha = preconditioning_.in.alpha;
    LinearMap::Validate();
    Require(!bias_.empty(), "the bias is empty");
  }
};

// y = W x + b, with the plain update.
class Affine final : public ComponentOf<Affine, Trainable<WithBias>> {
 public:
  static constexpr std::string_view kType = "AffineComponent";

  void Fields(const FieldVisitor& field) override {
    field.Parameter("LinearParams", weights_);
    field.Parameter("BiasParams", bias_);
    field.Obsolete("IsGradient", update()->is_gradient);
    field.Setting("OrthonormalConstraint", "orthonormal-constraint", orthonormal_constraint_, 0,
                  Stored::kUnlessDefault);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    if (InitializeFromFile(config, Bias::kWith)) return;
    InitializeWeights(config, initializer);
    InitializeBias(config, initializer, 0);
  }
};

// y = W x + b, with natural gradient.
class NaturalGradientAffine final : public ComponentOf<NaturalGradientAffine, Trainable<WithBias>> {
 public:
  static constexpr std::string_view kType = "NaturalGradientAffineComponent";

  void Fields(const FieldVisitor& field) override {
    field.Parameter("LinearParams", weights_);
    field.Parameter("BiasParams", bias_);
    field.Setting("RankIn", "rank-in", preconditioning_.in.rank, -1);
    field.Setting("RankOut", "rank-out", preconditioning_.out.rank, -1);
    field.Setting("OrthonormalConstraint", "orthonormal-constraint", orthonormal_constraint_, 0,
                  Stored::kUnlessDefault);
    field.Setting("UpdatePeriod", "update-period", preconditioning_.in.update_period, 4);
    field.Setting("NumSamplesHistory", "num-samples-history",
                  preconditioning_.in.num_samples_history, 2000);
    field.Setting("Alpha", "alpha", preconditioning_.in.alpha, 4);
    double dropped = 0;
    field.Obsolete("MaxChangePerSample", dropped);
    field.Obsolete("IsGradient", update()->is_gradient);
    for (const char* token : {"UpdateCount", "ActiveScalingCount", "MaxChangeScaleStats"}) {
      field.Obsolete(token, dropped);
    }
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    if (InitializeFromFile(config, Bias::kWith)) return;
    InitializeWeights(config, initializer);
    InitializeBias(config, initializer, config.Get("bias-mean", 0.0F));
  }

  [[nodiscard]] bool UsesNaturalGradient() const override { return true; }
};

// y = W x, with natural gradient.
class Linear final : public ComponentOf<Linear, Trainable<LinearMap>> {
 public:
  static constexpr std::string_view kType = "LinearComponent";

  void Fields(const FieldVisitor& field) override {
    field.Parameter("Params", weights_);
    field.Setting("OrthonormalConstraint", "orthonormal-constraint", orthonormal_constraint_, 0,
                  Stored::kUnlessDefault);
    field.Setting("UseNaturalGradient", "use-natural-gradient", stored_natural_gradient_, true);
    field.Setting("RankInOut", "rank-in", preconditioning_.in.rank, -1);
    field.Setting("", "rank-out", preconditioning_.out.rank, -1);
    field.Setting("Alpha", "alpha", preconditioning_.in.alpha, 4);
    field.Setting("NumSamplesHistory", "num-samples-history",
                  preconditioning_.in.num_samples_history, 2000);
    field.Setting("UpdatePeriod", "update-period", preconditioning_.in.update_period, 4);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    if (!InitializeFromFile(config, Bias::kWithout)) InitializeWeights(config, initializer);
  }

  void Validate() override {
    preconditioning_.out.alpha = preconditioning_.in.alpha;
    LinearMap::Validate();
  }

  // Kaldi stores the flag and does not obey it, and recipes were tuned on what it does.
  [[nodiscard]] bool UsesNaturalGradient() const override { return true; }

 private:
  bool stored_natural_gradient_ = true;
};

// y = W x + b, never updated.
class FixedAffine final : public ComponentOf<FixedAffine, WithBias> {
 public:
  static constexpr std::string_view kType = "FixedAffineComponent";

  void Fields(const FieldVisitor& field) override {
    field.Constant("LinearParams", weights_);
    field.Constant("BiasParams", bias_);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    if (InitializeFromFile(config, Bias::kWith)) return;
    const int input_dim = GetDim(config, "input-dim");
    const int output_dim = GetDim(config, "output-dim");
    weights_ = initializer.GaussianMatrix(output_dim, input_dim, 1);
    bias_ = initializer.GaussianVector(output_dim, 0, 1);
  }
};

template <>
const Makers Family<Affine>::kMakers =
    MakersOf<Affine, NaturalGradientAffine, Linear, FixedAffine>();

}  // namespace jebena
