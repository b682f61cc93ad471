#include <cmath>

#include "nnet/components/component.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/initializer.h"
#include "nnet/config-line.h"

namespace jebena {

class Cosine final : public ComponentOf<Cosine, Trainable<>> {
 public:
  static constexpr std::string_view kType = "CosineComponent";
  static constexpr ComponentHelp kHelp = {
      "y_i = scale * the cosine of the angle between x and row i of the weights. Kaldi cannot "
      "read it.",
      "input-dim! output-dim! scale=1"};

  void Fields(const FieldVisitor& field) override {
    field.Setting("Scale", "scale", scale_, 1);
    field.Parameter("Params", weights_);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    const auto input_dim = config.Get<int>("input-dim");
    const auto output_dim = config.Get<int>("output-dim");
    RequireDim("input-dim", input_dim);
    RequireDim("output-dim", output_dim);
    weights_ = initializer.GaussianMatrix(output_dim, input_dim, UnitRms(input_dim));
  }

  void Validate() override {
    Require(!weights_.empty(), "the weights are empty");
    Require(scale_ > 0, "scale must be positive");
  }

  [[nodiscard]] int InputDim() const override { return weights_.cols(); }
  [[nodiscard]] int OutputDim() const override { return weights_.rows(); }
  [[nodiscard]] Traits GetTraits() const override { return {.backward_reads_input = true}; }

  void Forward(const ForwardPass& pass) const override {
    Scratch scratch(pass.backend);
    pass.backend.Run(op::Gemm{pass.out, Unit(scratch, pass.in()),
                              Unit(scratch, pass.model.Of(weights_)), Transpose::kRight, scale_});
  }

  void Backward(const BackwardPass& pass) const override {
    Scratch scratch(pass.backend);
    const CuSubMatrix at_unit = scratch.Matrix(pass.in().rows(), InputDim());
    pass.backend.Run(op::Gemm{at_unit, pass.out_deriv, Unit(scratch, pass.model.Of(weights_)),
                              Transpose::kNeither, scale_});
    pass.backend.Run(op::NormalizeBackward{pass.in_deriv(), pass.in(), at_unit, InputDim(),
                                           UnitRms(InputDim())});
  }

  void AddGradient(const GradientPass& pass) const override {
    Scratch scratch(pass.backend);
    const CuSubMatrix at_unit = scratch.Matrix(OutputDim(), InputDim());
    pass.backend.Run(op::Fill(at_unit));
    for (const GradientCall& call : pass.calls) {
      pass.backend.Run(op::Gemm{at_unit, call.out_deriv, Unit(scratch, call.in()), Transpose::kLeft,
                                scale_, WriteMode::kAccumulate});
    }
    const CuSubMatrix sum = scratch.Matrix(OutputDim(), InputDim());
    pass.backend.Run(op::NormalizeBackward{sum, pass.model.Of(weights_), at_unit, InputDim(),
                                           UnitRms(InputDim())});
    pass.AddSum({pass.gradient.Of(weights_)}, sum, std::nullopt);
  }

 private:
  static float UnitRms(int dim) { return 1 / std::sqrt(static_cast<float>(dim)); }

  // A copy whose rows have the length 1.
  static CuSubMatrix Unit(Scratch& scratch, const CuSubMatrix& rows) {
    const CuSubMatrix copy = scratch.Matrix(rows.rows(), rows.cols());
    scratch.backend().Run(op::Normalize{copy, rows, rows.cols(), UnitRms(rows.cols())});
    return copy;
  }

  float scale_ = 0;
  Matrix weights_;
};

template <>
const Makers Family<Cosine>::kMakers = MakersOf<Cosine>();

}  // namespace jebena
