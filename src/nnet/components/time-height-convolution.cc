#include <algorithm>
#include <cmath>

#include "base/integers.h"
#include "nnet/components/component.h"
#include "nnet/components/convolution-model.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"

namespace jebena {

class TimeHeightConvolution final : public ComponentOf<TimeHeightConvolution, Trainable<>> {
 public:
  static constexpr std::string_view kType = "TimeHeightConvolutionComponent";
  static constexpr ComponentHelp kHelp = {
      "y(t, h) = b + the sum over k of W_k x(t + time_k, h * step + height_k), with W = [W_0 W_1 "
      "...] and natural gradient. A row is height x filters. Give it time-offsets and "
      "height-offsets, or offsets=t,h;t,h. What is missing counts as zeros, except at a required "
      "time offset.",
      "num-filters-in! num-filters-out! height-in! height-out! height-subsample-out=1 "
      "time-offsets height-offsets offsets required-time-offsets param-stddev bias-stddev=0 "
      "init-unit=false max-memory-mb=200 use-natural-gradient=true rank-in=-1 rank-out=-1 "
      "alpha-in=4 alpha-out=4 num-minibatches-history=4"};

  void Fields(const FieldVisitor& field) override {
    auto& [in, out] = preconditioning_;
    model_.Fields(field);
    field.Parameter("LinearParams", weights_);
    field.Parameter("BiasParams", bias_);
    field.Setting("MaxMemoryMb", "max-memory-mb", unused_memory_limit_, 200);
    field.Setting("UseNaturalGradient", "use-natural-gradient", use_natural_gradient_, true);
    field.Setting("NumMinibatchesHistory", "num-minibatches-history", in.num_minibatches_history,
                  4);
    field.Setting("AlphaInOut", "alpha-in", in.alpha, 4);
    field.Setting("", "alpha-out", out.alpha, 4);
    field.Setting("RankInOut", "rank-in", in.rank, -1);
    field.Setting("", "rank-out", out.rank, -1);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    model_.Initialize(config);
    const int cols = Size(model_.offsets()) * model_.filters_in();
    // Scripts write -1 for the default.
    const float stddev = config.Get("param-stddev", -1.0F);
    weights_ = initializer.GaussianMatrix(
        model_.filters_out(), cols, stddev < 0 ? 1 / std::sqrt(static_cast<float>(cols)) : stddev);
    bias_ = initializer.GaussianVector(model_.filters_out(), 0, config.Get("bias-stddev", 0.0F));
    if (config.Get("init-unit", false)) InitializeAsIdentity();
  }

  void Validate() override {
    model_.Validate();
    const int cols = Size(model_.offsets()) * model_.filters_in();
    Require(weights_.rows() == model_.filters_out() && weights_.cols() == cols,
            "the matrix is {} x {}, but the filters and offsets need {} x {}", weights_.rows(),
            weights_.cols(), model_.filters_out(), cols);
    Require(Size(bias_) == weights_.rows(), "the bias has {} values for {} filters", bias_.size(),
            weights_.rows());

    auto& [in, out] = preconditioning_;
    if (in.rank < 0) in.rank = std::min(80, (cols + 2) / 2);
    if (out.rank < 0) out.rank = std::min(80, (weights_.rows() + 1) / 2);
    Require(in.num_minibatches_history > 1, "num-minibatches-history must be above 1");
    out.num_minibatches_history = in.num_minibatches_history;
    in.update_period = out.update_period = 1;
    RequireValid(in);
    RequireValid(out);
  }

  [[nodiscard]] int InputDim() const override { return model_.InputDim(); }
  [[nodiscard]] int OutputDim() const override { return model_.OutputDim(); }
  [[nodiscard]] Traits GetTraits() const override {
    return {.gradient_per_node = true, .takes_tiles = true};
  }
  [[nodiscard]] bool RequiresTimeOffset(int offset) const override {
    return model_.Requires(offset);
  }
  [[nodiscard]] std::vector<int> TimeOffsets() const override {
    std::vector<int> times;
    for (const ConvolutionModel::Frame& frame : model_.frames()) times.push_back(frame.time);
    return times;
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::Convolve2d{pass.out, pass.in_tiles, pass.model.Of(weights_),
                                    pass.model.Of(bias_), model_.FrameShapes(), pass.precision});
  }

  void Backward(const BackwardPass& pass) const override {
    pass.backend.Run(op::Convolve2dBackward{pass.in_deriv_tiles, pass.out_deriv,
                                            pass.model.Of(weights_), model_.FrameShapes(),
                                            pass.precision});
  }

  void AddGradient(const GradientPass& pass) const override {
    const int filters = model_.filters_out();
    Scratch scratch(pass.backend);
    const CuSubMatrix sum = scratch.Matrix(filters, weights_.cols() + 1);
    const CuSubMatrix bias_sums = scratch.Matrix(1, OutputDim() + filters);
    const CuSubMatrix by_height = bias_sums.Cols(0, OutputDim());
    const CuSubMatrix bias = bias_sums.Cols(OutputDim(), filters);
    pass.backend.Run(op::Fill(sum));
    pass.backend.Run(op::Fill(bias_sums));
    for (const GradientCall& call : pass.calls) {
      pass.backend.Run(op::Convolve2dGradient{sum.Cols(0, weights_.cols()), call.out_deriv,
                                              call.in_tiles, model_.FrameShapes(), pass.precision});
      pass.backend.Run(op::AddColumnSums(by_height, call.out_deriv));
    }
    pass.backend.Run(op::AddColumnSums(bias, by_height.Reshaped(model_.height_out(), filters)));
    pass.backend.Run(op::Copy(sum.Cols(weights_.cols(), 1), bias.AsColumn()));

    const GradientTarget target{pass.gradient.Of(weights_), pass.gradient.Of(bias_)};
    use_natural_gradient_ ? pass.AddSum(target, sum, preconditioning_.in, preconditioning_.out)
                          : pass.AddSum(target, sum, std::nullopt);
  }

 private:
  void InitializeAsIdentity() {
    const IntPairs& offsets = model_.offsets();
    const auto centre = std::find(offsets.begin(), offsets.end(), std::array{0, 0});
    Require(centre != offsets.end() && model_.filters_in() == model_.filters_out(),
            "init-unit needs the offset 0,0 and as many filters in as out");
    weights_ = Matrix(weights_.rows(), weights_.cols());
    const int first_col = static_cast<int>(centre - offsets.begin()) * model_.filters_in();
    for (int filter = 0; filter < weights_.rows(); ++filter)
      weights_(filter, first_col + filter) = 1;
  }

  ConvolutionModel model_;
  Matrix weights_;
  Vector bias_;
  float unused_memory_limit_ = 0;  // Kaldi's, for its patches.
  bool use_natural_gradient_ = true;
  TwoSidedPreconditioning preconditioning_;
};

template <>
const Makers Family<TimeHeightConvolution>::kMakers = MakersOf<TimeHeightConvolution>();

}  // namespace jebena
