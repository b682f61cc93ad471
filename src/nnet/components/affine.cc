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

class Affine final : public ComponentOf<Affine, Trainable<WithBias>> {
 public:
  static constexpr std::string_view kType = "AffineComponent";
  static constexpr ComponentHelp kHelp = {
      "y = W x + b, with the plain update.",
      "input-dim! output-dim! param-stddev bias-stddev=1 matrix orthonormal-constraint=0"};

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

class NaturalGradientAffine final : public ComponentOf<NaturalGradientAffine, Trainable<WithBias>> {
 public:
  static constexpr std::string_view kType = "NaturalGradientAffineComponent";
  static constexpr ComponentHelp kHelp = {
      "y = W x + b, with natural gradient.",
      "input-dim! output-dim! param-stddev bias-mean=0 bias-stddev=1 matrix "
      "orthonormal-constraint=0 rank-in=-1 rank-out=-1 alpha=4 num-samples-history=2000 "
      "update-period=4"};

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

class Linear final : public ComponentOf<Linear, Trainable<LinearMap>> {
 public:
  static constexpr std::string_view kType = "LinearComponent";
  static constexpr ComponentHelp kHelp = {
      "y = W x, with natural gradient. As in Kaldi, use-natural-gradient is stored and not "
      "obeyed.",
      "input-dim! output-dim! param-stddev matrix orthonormal-constraint=0 "
      "use-natural-gradient=true rank-in=-1 rank-out=-1 alpha=4 num-samples-history=2000 "
      "update-period=4"};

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

class FixedAffine final : public ComponentOf<FixedAffine, WithBias> {
 public:
  static constexpr std::string_view kType = "FixedAffineComponent";
  static constexpr ComponentHelp kHelp = {
      "y = W x + b, never updated. Give it the matrix, or both dims for random values of the "
      "deviation 1.",
      "matrix input-dim output-dim"};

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
