#include "base/text.h"
#include "nnet/components/block-map.h"
#include "nnet/components/column-lists.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"

namespace jebena {

// The patch at each position is copied out, and is one block of a map whose blocks share the
// filters.
class Convolution final : public ComponentOf<Convolution, BlockMap> {
 public:
  static constexpr std::string_view kType = "ConvolutionComponent";
  static constexpr ComponentHelp kHelp = {
      "Kaldi's older convolution, over x and y of an X x Y x Z tensor that lies within one row. "
      "The order may also be yzx.",
      "input-x-dim! input-y-dim! input-z-dim! filt-x-dim! filt-y-dim! filt-x-step! filt-y-step! "
      "input-vectorization-order=zyx num-filters! param-stddev bias-stddev=1 matrix"};

  void Fields(const FieldVisitor& field) override {
    field.Required("InputXDim", "input-x-dim", x_.dim);
    field.Required("InputYDim", "input-y-dim", y_.dim);
    field.Required("InputZDim", "input-z-dim", depth_);
    field.Required("FiltXDim", "filt-x-dim", x_.size);
    field.Required("FiltYDim", "filt-y-dim", y_.size);
    field.Required("FiltXStep", "filt-x-step", x_.step);
    field.Required("FiltYStep", "filt-y-step", y_.step);
    field.Required("InputVectorization", "", order_);
    field.Parameter("FilterParams", weights_);
    field.Parameter("BiasParams", bias_);
    field.Setting("IsGradient", "", update()->is_gradient, false);
    patches_.Fields(field);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    ValidateShape();
    const auto order = config.Get<std::string>("input-vectorization-order", "zyx");
    Require(order == "zyx" || order == "yzx",
            "input-vectorization-order must be zyx or yzx, found {}", Quote(order));
    order_ = order == "zyx" ? kZFastest : kYFastest;
    if (const std::optional<Matrix> given = FindTensor<Matrix>(config, "matrix")) {
      weights_ = given->Block(0, given->rows(), 0, given->cols() - 1);
      for (int row = 0; row < given->rows(); ++row) bias_.push_back(given->Row(row).back());
      return;
    }
    InitializeWeights(config, initializer, GetDim(config, "num-filters"), PatchSize());
    bias_ = initializer.GaussianVector(weights_.rows(), 0, config.Get("bias-stddev", 1.0F));
  }

  void Validate() override {
    ValidateShape();
    Require(order_ == kZFastest || order_ == kYFastest,
            "<InputVectorization> must be 0 or 1, found {}", order_);
    Require(weights_.cols() == PatchSize(), "a filter has {} weights, but a patch has {} values",
            weights_.cols(), PatchSize());
    blocks_ = x_.Positions() * y_.Positions();
    ValidateTensors();
  }

  [[nodiscard]] std::string Details() const override {
    return fmt::format("num-filters={}, input-vectorization-order={}", weights_.rows(),
                       order_ == kZFastest ? "zyx" : "yzx");
  }

  void PrepareToRun(std::string_view /*name*/) override {
    patches_.Assign(InputDim(), PatchesDim(),
                    [this](int column) { return std::vector{SourceOf(column)}; });
  }

  [[nodiscard]] int InputDim() const override { return x_.dim * y_.dim * depth_; }

  void Forward(const ForwardPass& pass) const override {
    Scratch scratch(pass.backend);
    Map(pass, Patches(scratch, pass.model, pass.in()));
  }

  void Backward(const BackwardPass& pass) const override {
    Scratch scratch(pass.backend);
    const CuSubMatrix deriv = scratch.Matrix(pass.out_deriv.rows(), PatchesDim());
    MapBack(pass, deriv);
    pass.backend.Run(
        op::PoolColumns{Pooling::kSum, pass.in_deriv(), deriv, patches_.Readers(pass.model)});
  }

  void AddGradient(const GradientPass& pass) const override {
    for (const GradientCall& call : pass.calls) {
      Scratch scratch(pass.backend);
      AddBlockGradient(pass, TargetIn(pass), call.out_deriv,
                       Patches(scratch, pass.model, call.in()));
    }
  }

 private:
  // As files have them.
  static constexpr int kYFastest = 0;
  static constexpr int kZFastest = 1;

  void ValidateShape() const {
    x_.Validate("input-x-dim", "filt-x-dim", "filt-x-step");
    y_.Validate("input-y-dim", "filt-y-dim", "filt-y-step");
    RequireDim("input-z-dim", depth_);
    ProductOfDims("the input", {x_.dim, y_.dim, depth_});
  }

  [[nodiscard]] int PatchSize() const { return x_.size * y_.size * depth_; }
  [[nodiscard]] int PatchesDim() const { return blocks_ * PatchSize(); }

  // The input's column for a column of the patches. Within a patch, z is always the fastest.
  [[nodiscard]] int SourceOf(int column) const {
    const int position = column / PatchSize();
    const int point = column % PatchSize() / depth_;
    const int x = position / y_.Positions() * x_.step + point / y_.size;
    const int y = position % y_.Positions() * y_.step + point % y_.size;
    const int z = column % depth_;
    return order_ == kZFastest ? (x * y_.dim + y) * depth_ + z : (x * depth_ + z) * y_.dim + y;
  }

  CuSubMatrix Patches(Scratch& scratch, const DeviceTensors& model, const CuSubMatrix& in) const {
    const CuSubMatrix patches = scratch.Matrix(in.rows(), PatchesDim());
    scratch.backend().Run(op::PoolColumns{Pooling::kSum, patches, in, patches_.Sources(model)});
    return patches;
  }

  SlidingWindow x_;
  SlidingWindow y_;
  int depth_ = 0;
  int order_ = kZFastest;
  ColumnLists patches_;
};

template <>
const Makers Family<Convolution>::kMakers = MakersOf<Convolution>();

}  // namespace jebena
