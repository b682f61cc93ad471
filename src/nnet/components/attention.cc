#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/random.h"
#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

// op::AttentionShape has the formula.
class RestrictedAttention final : public ComponentOf<RestrictedAttention> {
 public:
  static constexpr std::string_view kType = "RestrictedAttentionComponent";
  static constexpr ComponentHelp kHelp = {
      "Self-attention over a few frames to the left and right. A head's input is a key, a value, "
      "a query and a term per position. By default all frames are required, and key-scale is 1 / "
      "sqrt(key-dim).",
      "key-dim! value-dim! num-left-inputs! num-right-inputs! num-heads=1 time-stride=1 "
      "num-left-inputs-required num-right-inputs-required output-context=true key-scale"};

  void Fields(const FieldVisitor& field) override {
    field.Setting("NumHeads", "num-heads", shape_.heads, 1);
    field.Required("KeyDim", "key-dim", shape_.key_dim);
    field.Required("ValueDim", "value-dim", shape_.value_dim);
    field.Required("NumLeftInputs", "num-left-inputs", left_);
    field.Required("NumRightInputs", "num-right-inputs", right_);
    field.Setting("TimeStride", "time-stride", stride_, 1);
    field.Setting("NumLeftInputsRequired", "num-left-inputs-required", left_required_, left_);
    field.Setting("NumRightInputsRequired", "num-right-inputs-required", right_required_, right_);
    field.Setting("OutputContext", "output-context", shape_.with_weights, true);
    field.Setting("KeyScale", "key-scale", shape_.key_scale,
                  1 / std::sqrt(std::max(shape_.key_dim, 1)));
    field.Count("StatsCount", count_);
    field.Sums("EntropyStats", entropies_, shape_.heads, count_);
    field.Sums("PosteriorStats", weights_, shape_.heads, Places(), count_);
  }

  void Validate() override {
    RequireDim("num-heads", shape_.heads);
    RequireDim("key-dim", shape_.key_dim);
    RequireDim("value-dim", shape_.value_dim);
    RequireDim("time-stride", stride_);
    // Scripts write -1 for "all of them".
    if (left_required_ < 0) left_required_ = left_;
    if (right_required_ < 0) right_required_ = right_;
    for (const int inputs : {left_, right_}) {
      Require(inputs >= 0 && inputs <= kMaxDim / stride_,
              "a number of inputs must be from 0 to {}, found {}", kMaxDim / stride_, inputs);
    }
    Require(left_ + right_ > 0, "num-left-inputs and num-right-inputs cannot both be 0");
    Require(left_required_ <= left_ && right_required_ <= right_,
            "more inputs are required than there are");
    Require(shape_.key_scale > 0, "key-scale must be positive");
    shape_.places = Places();
    shape_.own_place = left_;
    Require(shape_.head_in() <= kMaxDim / shape_.heads, "the input dim is beyond the limit of {}",
            kMaxDim);
  }

  [[nodiscard]] int InputDim() const override { return shape_.heads * shape_.head_in(); }
  [[nodiscard]] int OutputDim() const override { return shape_.heads * shape_.head_out(); }
  [[nodiscard]] Traits GetTraits() const override { return {.backward_reads_input = true}; }
  [[nodiscard]] std::optional<Window> InputWindow() const override {
    return Window{-left_ * stride_,
                  right_ * stride_,
                  stride_,
                  {{-left_required_ * stride_, right_required_ * stride_}}};
  }

  // The memo holds the weights, and beside them first the entropies and later scratch.
  void Forward(const ForwardPass& pass) const override {
    const int cols = shape_.heads * shape_.places;
    const CuSubMatrix memo = pass.memo.Resize(pass.out.rows(), 2 * cols);
    const op::Attend attend{pass.out,  memo.Cols(0, cols), memo.Cols(cols, shape_.heads),
                            pass.in(), pass.window,        shape_};
    pass.backend.Run(attend);
    if (!pass.store_statistics || !Random(DeriveSeed(pass.seed, "statistics")).Chance(2.0 / 3))
      return;
    pass.backend.Run(op::AddColumnSums(pass.model.Of(weights_), attend.weights));
    pass.backend.Run(op::AddColumnSums(pass.model.Of(entropies_), attend.entropies));
    pass.backend.Run(op::Increase(pass.model.Of(count_), static_cast<float>(pass.valid.count)));
  }

  void Backward(const BackwardPass& pass) const override {
    const CuSubMatrix& memo = pass.memo.view();
    const int cols = memo.cols() / 2;
    pass.backend.Run(op::AttendBackward{pass.in_deriv(), memo.Cols(cols, cols), memo.Cols(0, cols),
                                        pass.in(), pass.out_deriv, pass.window, pass.readers,
                                        shape_});
  }

 private:
  // Fields() calls it before Validate() has seen the numbers.
  [[nodiscard]] int Places() const {
    return std::clamp(left_, 0, kMaxDim) + 1 + std::clamp(right_, 0, kMaxDim);
  }

  op::AttentionShape shape_;
  int left_ = 0;
  int right_ = 0;
  int stride_ = 0;
  int left_required_ = 0;
  int right_required_ = 0;

  double count_ = 0;
  DoubleVector entropies_;
  DoubleMatrix weights_;
};

template <>
const Makers Family<RestrictedAttention>::kMakers = MakersOf<RestrictedAttention>();

}  // namespace jebena
