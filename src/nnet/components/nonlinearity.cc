// Activation functions. Kaldi's five gather the mean of their values and slopes, and can use the
// slopes for self-repair.
#include <limits>

#include "base/random.h"
#include "nnet/components/component.h"
#include "nnet/components/pass.h"
#include "nnet/components/self-repair.h"

namespace jebena {

enum class Activation { kRelu, kSigmoid, kTanh, kSoftmax, kLogSoftmax };

struct ActivationFunctors {
  Functor forward, backward, slope;
};

constexpr ActivationFunctors FunctorsOf(Activation function) {
  using enum Functor;
  if (function == Activation::kRelu) return {kRelu, kReluBackward, kReluSlope};
  if (function == Activation::kSigmoid) return {kSigmoid, kSigmoidBackward, kSigmoidSlope};
  return {kTanh, kTanhBackward, kTanhSlope};
}

template <Activation kFunction>
class Nonlinearity : public WithDim {
 public:
  void Fields(const FieldVisitor& field) final {
    constexpr Stored kIfSet = Stored::kUnlessDefault;
    field.Required("Dim", "dim", dim_);
    field.Setting("BlockDim", "block-dim", block_dim_, dim_, kIfSet);
    field.Mean("ValueAvg", values_, dim_, count_);
    field.Mean("DerivAvg", slopes_, dim_, kElementWise ? count_ : kNeverCounted);
    field.Count("Count", count_);
    field.RootMeanSquare("OderivRms", out_derivs_, dim_, out_deriv_count_);
    field.Count("OderivCount", out_deriv_count_);
    field.Count("NumDimsSelfRepaired", dims_repaired_);
    field.Count("NumDimsProcessed", dims_processed_);
    field.Setting("SelfRepairLowerThreshold", "self-repair-lower-threshold", lower_, kUnset,
                  kIfSet);
    field.Setting("SelfRepairUpperThreshold", "self-repair-upper-threshold", upper_, kUnset,
                  kIfSet);
    field.Setting("SelfRepairScale", "self-repair-scale", repair_scale_, 0, kIfSet);
  }

  void Validate() final {
    RequireBlockDim(block_dim_, dim_);
    Require(repair_scale_ >= 0 && repair_scale_ < 0.1F,
            "self-repair-scale must be at least 0 and below 0.1, found {}", repair_scale_);
    Require(kIsRelu || !kElementWise || upper_ == kUnset || repair_scale_ == 0,
            "only RectifiedLinearComponent has a self-repair-upper-threshold");
  }

  [[nodiscard]] Traits GetTraits() const final {
    return {.in_place = true,
            .backward_reads_output = true,
            .takes_bfloat16 = kIsRelu,  // The others' slopes would lose their digits.
            .gives_bfloat16 = true,
            .prepares_backward = kElementWise,
            .fusion = kIsRelu                                ? FusionRole::kRelu
                      : kFunction == Activation::kLogSoftmax ? FusionRole::kLogSoftmax
                                                             : FusionRole::kNone};
  }

  void Forward(const ForwardPass& pass) const final {
    if (!kElementWise) {
      pass.backend.Run(op::Softmax{kSoftmaxKind, pass.out, pass.in()});
    } else if (!pass.fusion.applies_relu) {
      pass.backend.Run(op::Map{kMaps.forward, pass.out, {pass.in()}});
    }
    if (pass.store_statistics) StoreStatistics(pass);
  }

  void ForwardFused(const Pass& pass, Fusion& fusion) const final {
    if (!GathersStatistics(pass)) return;
    fusion.relu_statistics = {pass.model.Of(values_), pass.model.Of(slopes_)};
    Increase(pass, pass.model.Of(count_), pass.valid.count);
  }

  void PrepareBackward(const Pass& pass) const final {
    const int block_dim = kIsRelu ? block_dim_ : dim_;
    if (Repairs(pass) || !kIsRelu) Increase(pass, pass.model.Of(dims_processed_), block_dim);
    if (!Repairs(pass)) return;

    constexpr float kLower = kFunction == Activation::kTanh ? 0.2F : 0.05F;
    constexpr float kUpper = kIsRelu ? 0.95F : std::numeric_limits<float>::infinity();
    Strand strand(pass.backend);
    SelfRepair{.slopes = pass.model.Of(slopes_),
               .count = pass.model.Of(count_),
               .repaired = pass.model.Of(dims_repaired_),
               .block_dim = block_dim,
               .lower = lower_ != kUnset ? lower_ : kLower,
               .upper = upper_ != kUnset ? upper_ : kUpper,
               .scale = repair_scale_ / kRepairProbability}
        .Compute(strand, pass.memo.Resize(1, dim_));
  }

  void Backward(const BackwardPass& pass) const final {
    if (const std::optional<CuSparseView>& labels = pass.fusion.sparse_deriv) {
      return pass.backend.Run(
          op::CrossEntropyBackward{pass.in_deriv(), pass.out, *labels, DerivSquares(pass)});
    }
    pass.backend.Run(op::AddColumnSums(DerivSquares(pass), pass.out_deriv, Functor::kSquare));
    if (kElementWise) {
      pass.backend.Run(op::Map{kMaps.backward,
                               pass.in_deriv(),
                               {pass.out, pass.out_deriv, OrConstant(Repair(pass), 0)}});
    } else {
      pass.backend.Run(
          op::SoftmaxBackward{kSoftmaxKind, pass.in_deriv(), pass.out, pass.out_deriv});
    }
  }

  void BackwardFused(const Pass& pass, Fusion& fusion) const final {
    fusion.relu = {Repair(pass), DerivSquares(pass)};
  }

 private:
  static constexpr float kUnset = -1000;
  static constexpr float kRepairProbability = 0.5F;
  static constexpr double kNeverCounted = 0;
  static constexpr bool kIsRelu = kFunction == Activation::kRelu;
  static constexpr bool kElementWise =
      kFunction != Activation::kSoftmax && kFunction != Activation::kLogSoftmax;
  static constexpr ActivationFunctors kMaps = FunctorsOf(kFunction);
  static constexpr auto kSoftmaxKind =
      kFunction == Activation::kLogSoftmax ? op::SoftmaxKind::kLog : op::SoftmaxKind::kPlain;

  // Statistics and repair cost a sweep over memory, so only some minibatches get them.
  static bool Happens(const Pass& pass, std::string_view event, double probability) {
    return Random(DeriveSeed(pass.seed, event)).Chance(probability);
  }

  static void Increase(const Pass& pass, const CuSubMatrix& count, int amount) {
    Strand(pass.backend).Run(op::Increase(count, static_cast<float>(amount)));
  }

  static bool GathersStatistics(const Pass& pass) {
    return pass.is_first_minibatch || Happens(pass, "statistics", 0.5);
  }

  [[nodiscard]] bool Repairs(const Pass& pass) const {
    return repair_scale_ != 0 && Happens(pass, "repair", kRepairProbability);
  }

  void StoreStatistics(const ForwardPass& pass) const {
    const CuSubMatrix& values = pass.model.Of(values_);
    if (kFunction == Activation::kSoftmax) {
      if (!pass.valid.flags.empty()) pass.backend.Run(op::ZeroRows{pass.out, pass.valid.flags});
      pass.backend.Run(op::AddColumnSums(values, pass.out));
    } else if (kElementWise && GathersStatistics(pass)) {
      pass.backend.Run(AddActivationSums(kMaps.slope, values, pass.model.Of(slopes_), pass.out,
                                         pass.valid.flags));
    } else {
      return;
    }
    Increase(pass, pass.model.Of(count_), pass.valid.count);
  }

  // Where the squares of the output's derivative are summed; empty if they are not this time.
  [[nodiscard]] CuSubMatrix DerivSquares(const Pass& pass) const {
    if (!pass.is_first_minibatch && !Happens(pass, "derivative statistics", 0.75)) return {};
    Increase(pass, pass.model.Of(out_deriv_count_), pass.valid.count);
    return pass.model.Of(out_derivs_);
  }

  // The vector for the backward functor; empty if there is no repair this time.
  [[nodiscard]] CuSubMatrix Repair(const Pass& pass) const {
    return Repairs(pass) ? pass.memo.view() : CuSubMatrix();
  }

  int block_dim_ = 0;
  float lower_ = kUnset;
  float upper_ = kUnset;
  float repair_scale_ = 0;

  Vector values_;
  Vector slopes_;
  double count_ = 0;
  Vector out_derivs_;
  double out_deriv_count_ = 0;
  double dims_repaired_ = 0;
  double dims_processed_ = 0;
};

constexpr std::string_view kElementWiseOptions =
    "dim! block-dim=dim self-repair-scale=0 self-repair-lower-threshold "
    "self-repair-upper-threshold";
constexpr std::string_view kSoftmaxOptions =
    "dim! block-dim self-repair-scale self-repair-lower-threshold self-repair-upper-threshold";

class RectifiedLinear final : public ComponentOf<RectifiedLinear, Nonlinearity<Activation::kRelu>> {
 public:
  static constexpr std::string_view kType = "RectifiedLinearComponent";
  static constexpr ComponentHelp kHelp = {
      "y = max(x, 0). Self-repair pushes a unit whose mean slope is out of the thresholds, by "
      "default 0.05 and 0.95.",
      kElementWiseOptions};
};

class Sigmoid final : public ComponentOf<Sigmoid, Nonlinearity<Activation::kSigmoid>> {
 public:
  static constexpr std::string_view kType = "SigmoidComponent";
  static constexpr ComponentHelp kHelp = {
      "y = 1 / (1 + exp(-x)). Self-repair pushes a unit whose mean slope is below the lower "
      "threshold, by default 0.05.",
      kElementWiseOptions};
};

class Tanh final : public ComponentOf<Tanh, Nonlinearity<Activation::kTanh>> {
 public:
  static constexpr std::string_view kType = "TanhComponent";
  static constexpr ComponentHelp kHelp = {
      "y = tanh(x). Self-repair pushes a unit whose mean slope is below the lower threshold, by "
      "default 0.2.",
      kElementWiseOptions};
};

class Softmax final : public ComponentOf<Softmax, Nonlinearity<Activation::kSoftmax>> {
 public:
  static constexpr std::string_view kType = "SoftmaxComponent";
  static constexpr ComponentHelp kHelp = {
      "The softmax of the whole row. The options other than dim are stored, and have no effect.",
      kSoftmaxOptions};
};

class LogSoftmax final : public ComponentOf<LogSoftmax, Nonlinearity<Activation::kLogSoftmax>> {
 public:
  static constexpr std::string_view kType = "LogSoftmaxComponent";
  static constexpr ComponentHelp kHelp = {
      "The log softmax of the whole row. The options other than dim are stored, and have no "
      "effect.",
      kSoftmaxOptions};
};

// An activation that is not monotonic, so that its derivative needs its input.
template <Functor kForward, Functor kBackward>
class SmoothActivation : public WithDim {
 public:
  void Fields(const FieldVisitor& field) final { field.Required("Dim", "dim", dim_); }

  [[nodiscard]] Traits GetTraits() const final {
    return {.in_place = true, .backward_reads_input = true, .takes_bfloat16 = true};
  }

  void Forward(const ForwardPass& pass) const final {
    pass.backend.Run(op::Map{kForward, pass.out, {pass.in()}});
  }

  void Backward(const BackwardPass& pass) const final {
    pass.backend.Run(op::Map{kBackward, pass.in_deriv(), {pass.in(), pass.out_deriv}});
  }
};

class Silu final
    : public ComponentOf<Silu, SmoothActivation<Functor::kSilu, Functor::kSiluBackward>> {
 public:
  static constexpr std::string_view kType = "SiluComponent";
  static constexpr ComponentHelp kHelp = {
      "y = x * sigmoid(x), also called swish. Kaldi cannot read it.", "dim!"};
};

class Gelu final
    : public ComponentOf<Gelu, SmoothActivation<Functor::kGelu, Functor::kGeluBackward>> {
 public:
  static constexpr std::string_view kType = "GeluComponent";
  static constexpr ComponentHelp kHelp = {
      "y = x * the standard normal distribution function of x. Kaldi cannot read it.", "dim!"};
};

class Glu final : public ComponentOf<Glu> {
 public:
  static constexpr std::string_view kType = "GluComponent";
  static constexpr ComponentHelp kHelp = {
      "The gated linear unit: the first dim columns, times the sigmoid of the other dim. Kaldi "
      "cannot read it.",
      "dim!"};

  void Fields(const FieldVisitor& field) override { field.Required("Dim", "dim", dim_); }

  void Validate() override {
    RequireDim("dim", dim_);
    RequireDim("the input dim", InputDim());
  }

  [[nodiscard]] int InputDim() const override { return 2 * dim_; }
  [[nodiscard]] int OutputDim() const override { return dim_; }
  [[nodiscard]] Traits GetTraits() const override {
    return {.backward_reads_input = true, .takes_bfloat16 = true};
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::Map{Functor::kGlu, pass.out, {Values(pass.in()), Gates(pass.in())}});
  }

  void Backward(const BackwardPass& pass) const override {
    const CuSubMatrix& x = pass.in();
    pass.backend.Run(op::Map{Functor::kGlu, Values(pass.in_deriv()), {pass.out_deriv, Gates(x)}});
    pass.backend.Run(op::Map{
        Functor::kGluGateBackward, Gates(pass.in_deriv()), {Values(x), Gates(x), pass.out_deriv}});
  }

 private:
  [[nodiscard]] CuSubMatrix Values(const CuSubMatrix& x) const { return x.Cols(0, dim_); }
  [[nodiscard]] CuSubMatrix Gates(const CuSubMatrix& x) const { return x.Cols(dim_, dim_); }

  int dim_ = 0;  // Of the output.
};

template <>
const Makers Family<RectifiedLinear>::kMakers =
    MakersOf<RectifiedLinear, Sigmoid, Tanh, Softmax, LogSoftmax, Silu, Gelu, Glu>();

}  // namespace jebena
