// y = c, a vector that may be trained.
#include "base/integers.h"
#include "nnet/components/component.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"

namespace jebena {

class ConstantOutput : public Trainable<> {
 public:
  void Initialize(ConfigLine& config, Initializer& initializer) final {
    output_ =
        initializer.GaussianVector(GetDim(config, "output-dim"), config.Get("output-mean", 0.0F),
                                   config.Get("output-stddev", 0.0F));
  }

  void Validate() final {
    RequireDim("output-dim", OutputDim());
    RequireDim("input-dim", InputDim());
    if (!is_updatable_) Freeze();
  }

  [[nodiscard]] int OutputDim() const final { return Size(output_); }

  void Forward(const ForwardPass& pass) const final {
    pass.backend.Run(op::Fill(pass.out, pass.model.Of(output_)));
  }

  void Backward(const BackwardPass& pass) const final {
    pass.backend.Run(op::Fill(pass.in_deriv()));
  }

  void AddGradient(const GradientPass& pass) const final {
    constexpr Preconditioning kSettings{.rank = 40, .update_period = 1, .is_never_frozen = true};
    const auto fill = [&](const GradientCall& call, const CuSubMatrix& part) {
      pass.backend.Run(op::Copy(part, call.out_deriv));
    };
    pass.AddRows(pass.gradient.Of(output_), OutputDim(), fill,
                 use_natural_gradient_ ? std::optional(kSettings) : std::nullopt);
  }

 protected:
  void Fields(const FieldVisitor& field) override {
    is_updatable_ ? field.Parameter("Output", output_) : field.Constant("Output", output_);
    field.Setting("IsUpdatable", "is-updatable", is_updatable_, true);
    field.Setting("UseNaturalGradient", "use-natural-gradient", use_natural_gradient_, true);
  }

 private:
  Vector output_;
  bool is_updatable_ = true;
  bool use_natural_gradient_ = true;
};

class Constant final : public ComponentOf<Constant, ConstantOutput> {
 public:
  static constexpr std::string_view kType = "ConstantComponent";
  static constexpr ComponentHelp kHelp = {
      "A vector, trained with natural gradient. It exists everywhere and needs no input, so its "
      "node may name itself.",
      "output-dim! output-mean=0 output-stddev=0 is-updatable=true use-natural-gradient=true"};

  [[nodiscard]] int InputDim() const override { return OutputDim(); }
  [[nodiscard]] Traits GetTraits() const override {
    return {.gradient_per_node = true, .ignores_input = true};
  }
};

class ConstantFunction final : public ComponentOf<ConstantFunction, ConstantOutput> {
 public:
  static constexpr std::string_view kType = "ConstantFunctionComponent";
  static constexpr ComponentHelp kHelp = {
      "A vector, trained with natural gradient. It exists where its input does.",
      "input-dim! output-dim! output-mean=0 output-stddev=0 is-updatable=true "
      "use-natural-gradient=true"};

  void Fields(const FieldVisitor& field) override {
    field.Required("InputDim", "input-dim", input_dim_);
    ConstantOutput::Fields(field);
  }

  [[nodiscard]] int InputDim() const override { return input_dim_; }
  [[nodiscard]] Traits GetTraits() const override { return {}; }

 private:
  int input_dim_ = 0;
};

template <>
const Makers Family<Constant>::kMakers = MakersOf<Constant, ConstantFunction>();

}  // namespace jebena
