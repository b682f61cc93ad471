#include <cmath>

#include "cudamatrix/strand.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"
#include "nnet/components/whole-sequence.h"
#include "nnet/config-line.h"

namespace jebena {

// ops/time-convolution.h has the formula.
class TimeConvolution final : public ComponentOf<TimeConvolution, Trainable<OnWholeSequences<>>> {
 public:
  static constexpr std::string_view kType = "TimeConvolutionComponent";
  static constexpr ComponentHelp kHelp = {
      "Convolution in time over a whole sequence, padded with zeros. Each group of the output "
      "reads its own of the input; with a column in each it is depthwise. By default half of the "
      "taps are to the left. Kaldi cannot read it.",
      "input-dim! output-dim! kernel-size! num-groups=1 num-left-inputs time-stride=1 "
      "param-stddev bias-stddev=0"};

  void Fields(const FieldVisitor& field) override {
    field.Required("KernelSize", "kernel-size", taps_);
    field.Setting("NumLeftInputs", "num-left-inputs", left_, FloorDivide(taps_, 2));
    field.Setting("NumGroups", "num-groups", groups_, 1);
    StrideField(field);
    field.Parameter("LinearParams", weights_);
    field.Parameter("BiasParams", bias_);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    const int input_dim = GetDim(config, "input-dim");
    const int output_dim = GetDim(config, "output-dim");
    RequireDim("kernel-size", taps_);
    RequireDivides("num-groups", groups_, "input-dim", input_dim);
    const int depth = ProductOfDims("a patch", {taps_, input_dim / groups_});
    const float stddev = config.Get("param-stddev", 1 / std::sqrt(static_cast<float>(depth)));
    weights_ = initializer.GaussianMatrix(depth, output_dim, stddev);
    bias_ = initializer.GaussianVector(output_dim, 0, config.Get("bias-stddev", 0.0F));
  }

  void Validate() override {
    RequireDim("time-stride", stride_);
    RequireDivides("kernel-size", taps_, "the matrix's rows", weights_.rows());
    RequireDivides("num-groups", groups_, "output-dim", weights_.cols());
    ProductOfDims("the input", {groups_, weights_.rows() / taps_});
    Require(left_ >= 0 && left_ < taps_, "num-left-inputs must be from 0 to {}, found {}",
            taps_ - 1, left_);
    Require(Size(bias_) == weights_.cols(), "the bias has {} values for {} outputs", bias_.size(),
            weights_.cols());
  }

  [[nodiscard]] int InputDim() const override { return weights_.rows() / taps_ * groups_; }
  [[nodiscard]] int OutputDim() const override { return weights_.cols(); }
  [[nodiscard]] Traits GetTraits() const override { return {.sequence_stride = stride_}; }

  void Forward(const ForwardPass& pass) const override {
    const CuSubMatrix& weights = pass.model.Of(weights_);
    const CuSubMatrix& bias = pass.model.Of(bias_);
    const op::TimeTaps taps = Taps(SequencesOf(pass).count);
    IsDepthwise()
        ? pass.backend.Run(op::DepthwiseConvolution{pass.out, pass.in(), weights, bias, taps})
        : pass.backend.Run(
              op::GroupedConvolution{pass.out, pass.in(), weights, bias, taps, groups_});
  }

  void Backward(const BackwardPass& pass) const override {
    const CuSubMatrix& weights = pass.model.Of(weights_);
    const op::TimeTaps taps = Taps(pass.sequences);
    if (IsDepthwise()) {
      return pass.backend.Run(op::DepthwiseConvolution{.out = pass.in_deriv(),
                                                       .in = pass.out_deriv,
                                                       .weights = weights,
                                                       .taps = taps,
                                                       .is_backward = true});
    }
    pass.backend.Run(op::Fill(pass.in_deriv()));
    taps.ForEach(
        pass.out_deriv, pass.in_deriv(),
        [&](int tap, const CuSubMatrix& dy, const CuSubMatrix& dx) {
          pass.backend.Run(op::BatchedGemm{{dx.ColumnBlocks(groups_), dy.ColumnBlocks(groups_),
                                            taps.WeightsOf(weights, tap, groups_),
                                            Transpose::kRight, 1, WriteMode::kAccumulate}});
        });
  }

  void AddGradient(const GradientPass& pass) const override {
    const CuSubMatrix& weights = pass.gradient.Of(weights_);
    const op::TimeTaps taps = Taps(pass.sequences);
    for (const GradientCall& call : pass.calls) {
      const StrandScope together(pass.backend);
      Strand(pass.backend).Run(op::AddColumnSums(pass.gradient.Of(bias_), call.out_deriv));
      taps.ForEach(
          call.out_deriv, call.in(), [&](int tap, const CuSubMatrix& dy, const CuSubMatrix& x) {
            if (IsDepthwise()) {
              return Strand(pass.backend)
                  .Run(op::ColumnSums{
                      Functor::kMultiply, weights.Row(tap), {dy, x}, WriteMode::kAccumulate});
            }
            pass.backend.Run(op::BatchedGemm{{taps.WeightsOf(weights, tap, groups_),
                                              x.ColumnBlocks(groups_), dy.ColumnBlocks(groups_),
                                              Transpose::kLeft, 1, WriteMode::kAccumulate}});
          });
    }
  }

 private:
  [[nodiscard]] bool IsDepthwise() const { return InputDim() == groups_ && OutputDim() == groups_; }
  [[nodiscard]] op::TimeTaps Taps(int sequences) const { return {taps_, left_, sequences}; }

  int taps_ = 0;
  int left_ = 0;
  int groups_ = 0;
  Matrix weights_;
  Vector bias_;
};

template <>
const Makers Family<TimeConvolution>::kMakers = MakersOf<TimeConvolution>();

}  // namespace jebena
