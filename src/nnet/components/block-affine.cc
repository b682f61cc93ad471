// The block-diagonal maps whose blocks simply lie side by side in the input.
#include <algorithm>

#include "nnet/components/block-map.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"

namespace jebena {

class SideBySide : public BlockMap {
 protected:
  void TensorFields(const FieldVisitor& field) {
    field.Parameter("LinearParams", weights_);
    field.Parameter("BiasParams", bias_);
    field.Obsolete("IsGradient", update()->is_gradient);
  }

  // Rows and columns, from input-dim= and output-dim=. `option` gave the number of blocks.
  std::pair<int, int> GetBlockShape(ConfigLine& config, std::string_view option) const {
    const auto input_dim = config.Get<int>("input-dim");
    const auto output_dim = config.Get<int>("output-dim");
    RequireDivides(option, blocks_, "input-dim", input_dim);
    RequireDivides(option, blocks_, "output-dim", output_dim);
    return {output_dim / blocks_, input_dim / blocks_};
  }

  void InitializeBias(ConfigLine& config, Initializer& initializer, float stddev) {
    bias_ = initializer.GaussianVector(weights_.rows(), config.Get("bias-mean", 0.0F),
                                       config.Get("bias-stddev", stddev));
  }
};

class BlockAffine final : public ComponentOf<BlockAffine, SideBySide> {
 public:
  static constexpr std::string_view kType = "BlockAffineComponent";
  static constexpr ComponentHelp kHelp = {
      "y = W x + b for each block, with weights of its own.",
      "input-dim! output-dim! num-blocks! param-stddev bias-mean=0 bias-stddev=1"};

  void Fields(const FieldVisitor& field) override {
    field.Required("NumBlocks", "num-blocks", blocks_);
    TensorFields(field);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    const auto [rows, cols] = GetBlockShape(config, "num-blocks");
    InitializeWeights(config, initializer, blocks_ * rows, cols);
    InitializeBias(config, initializer, 1);
  }

  void Validate() override {
    RequireDivides("num-blocks", blocks_, "output-dim", weights_.rows());
    ValidateTensors();
  }

  [[nodiscard]] int BlockRows() const override { return weights_.rows() / blocks_; }
};

// All blocks share their weights.
class Repeated : public SideBySide {
 public:
  void Fields(const FieldVisitor& field) final {
    field.Required("NumRepeats", "num-repeats", blocks_);
    TensorFields(field);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) final {
    const auto [rows, cols] = GetBlockShape(config, "num-repeats");
    InitializeWeights(config, initializer, rows, cols);
    InitializeBias(config, initializer, 0);
  }

  void Validate() final {
    RequireDim("num-repeats", blocks_);
    ValidateTensors();
  }
};

class RepeatedAffine final : public ComponentOf<RepeatedAffine, Repeated> {
 public:
  static constexpr std::string_view kType = "RepeatedAffineComponent";
  static constexpr ComponentHelp kHelp = {
      "y = W x + b for each block, with the same weights for all.",
      "input-dim! output-dim! num-repeats! param-stddev bias-mean=0 bias-stddev=0"};
};

class NaturalGradientRepeatedAffine final
    : public ComponentOf<NaturalGradientRepeatedAffine, Repeated> {
 public:
  static constexpr std::string_view kType = "NaturalGradientRepeatedAffineComponent";
  static constexpr ComponentHelp kHelp = {
      "As RepeatedAffineComponent, with natural gradient.",
      "input-dim! output-dim! num-repeats! param-stddev bias-mean=0 bias-stddev=0"};

  void AddGradient(const GradientPass& pass) const override {
    const int rows = weights_.rows();
    const int cols = weights_.cols();
    // The bias is summed as a row, below the matrix whose last column it becomes.
    Scratch scratch(pass.backend);
    const CuSubMatrix both = scratch.Matrix(rows + 1, std::max(rows, cols + 1));
    const CuSubMatrix sum = both.Rows(0, rows).Cols(0, cols + 1);
    const GradientTarget plain{sum.Cols(0, cols), both.Row(rows).Cols(0, rows)};
    pass.backend.Run(op::Fill(both));
    for (const GradientCall& call : pass.calls) {
      AddBlockGradient(pass, plain, call.out_deriv, call.in());
    }
    pass.backend.Run(op::Copy(sum.Cols(cols, 1), plain.bias.AsColumn()));
    pass.AddSum(TargetIn(pass), sum,
                Preconditioning{.rank = std::clamp(cols / 2, 1, 40), .is_never_frozen = true});
  }
};

template <>
const Makers Family<BlockAffine>::kMakers =
    MakersOf<BlockAffine, RepeatedAffine, NaturalGradientRepeatedAffine>();

}  // namespace jebena
