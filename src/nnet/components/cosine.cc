#include <cmath>

#include "nnet/components/component.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"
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
    const int input_dim = GetDim(config, "input-dim");
    const int output_dim = GetDim(config, "output-dim");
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
    pass.backend.Run(op::Gemm{pass.out, L2Normalized(scratch, pass.in()),
                              L2Normalized(scratch, pass.model.Of(weights_)), Transpose::kRight,
                              scale_});
  }

  void Backward(const BackwardPass& pass) const override {
    Scratch scratch(pass.backend);
    const CuSubMatrix unit_deriv = scratch.Matrix(pass.in().rows(), InputDim());
    pass.backend.Run(op::Gemm{unit_deriv, pass.out_deriv,
                              L2Normalized(scratch, pass.model.Of(weights_)), Transpose::kNeither,
                              scale_});
    pass.backend.Run(op::NormalizeBackward{pass.in_deriv(), pass.in(), unit_deriv, InputDim(),
                                           UnitRms(InputDim())});
  }

  void AddGradient(const GradientPass& pass) const override {
    Scratch scratch(pass.backend);
    const CuSubMatrix unit_deriv = scratch.Matrix(OutputDim(), InputDim());
    pass.backend.Run(op::Fill(unit_deriv));
    for (const GradientCall& call : pass.calls) {
      pass.backend.Run(op::Gemm{unit_deriv, call.out_deriv, L2Normalized(scratch, call.in()),
                                Transpose::kLeft, scale_, WriteMode::kAccumulate});
    }
    const CuSubMatrix sum = scratch.Matrix(OutputDim(), InputDim());
    pass.backend.Run(op::NormalizeBackward{sum, pass.model.Of(weights_), unit_deriv, InputDim(),
                                           UnitRms(InputDim())});
    pass.AddSum({pass.gradient.Of(weights_)}, sum, std::nullopt);
  }

 private:
  static float UnitRms(int dim) { return 1 / std::sqrt(static_cast<float>(dim)); }

  // A copy whose rows have the length 1.
  static CuSubMatrix L2Normalized(Scratch& scratch, const CuSubMatrix& rows) {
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
