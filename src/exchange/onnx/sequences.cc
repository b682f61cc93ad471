#include <cmath>

#include "base/integers.h"
#include "cudamatrix/ops/self-attention.h"
#include "exchange/onnx/stored-fields.h"
#include "exchange/onnx/translate.h"

namespace jebena::exporting {
namespace {

Value GroupNorm(const Component& component, const Rows& input) {
  const StoredFields fields(component);
  const int groups = fields.Get<int>("NumGroups");
  const int dim = component.InputDim();
  const auto mean = [&](const Value& x) {
    if (!input.valid) return Mean(x, {0, 3});
    const Value valid = Unsqueeze(*input.valid, {3});
    return Mean(Op("Where", {valid, x, 0.0F}), {0, 3}) / Mean(ToFloat(valid), {0, 3});
  };
  const Value x = SplitBlocks(input.values, groups, dim / groups);
  const Value centred = x - mean(x);
  const Value deviation = Op("Sqrt", {mean(centred * centred) + fields.Get<float>("Epsilon")});
  return MergeBlocks(centred / deviation, dim) * fields.Get<Vector>("Scales") +
         fields.Get<Vector>("Offsets");
}

Value TimeConvolution(const Component& component, const Rows& input) {
  const StoredFields fields(component);
  const auto& weights = fields.Get<Matrix>("LinearParams");
  const int taps = fields.Get<int>("KernelSize");
  const int left = fields.Get<int>("NumLeftInputs");
  const int width = weights.rows() / taps;
  Vector kernel;
  for (int out = 0; out < weights.cols(); ++out) {
    for (int in = 0; in < width; ++in) {
      for (int tap = 0; tap < taps; ++tap) kernel.push_back(weights(tap * width + in, out));
    }
  }
  const Value y =
      Op("Conv",
         {Transpose(input.ZeroFilled(), {1, 2, 0}),
          Tensor::Of<float>(Type::kFloat, {weights.cols(), width, taps}, kernel),
          fields.Get<Vector>("BiasParams")},
         {{"pads", Ints{left, taps - 1 - left}}, {"group", fields.Get<int>("NumGroups")}});
  return Transpose(y, {2, 0, 1});
}

// `x` is (batch, heads, time, head dim), and `frames` numbers its times.
Value Rotated(const Value& x, const Value& frames, const Vector& frequencies) {
  const int half = Size(frequencies);
  const Value angles = Unsqueeze(ToFloat(frames), {1}) * frequencies;
  const Value cosines = Op("Cos", {angles});
  const Value sines = Op("Sin", {angles});
  const Value a = ColRange(x, 0, half);
  const Value b = ColRange(x, half, half);
  return ConcatCols({a * cosines - b * sines, a * sines + b * cosines});
}

// op::SelfAttention has the formula. Here the scores of a sequence are whole.
Value SelfAttention(const Component& component, const Rows& input) {
  const StoredFields fields(component);
  const int heads = fields.Get<int>("NumHeads");
  const int head_dim = fields.Get<int>("HeadDim");
  const int dim = component.OutputDim();
  const Value x = input.ZeroFilled();
  const auto by_head = [&](int part, int width) {
    return Transpose(SplitBlocks(ColRange(x, part * dim, heads * width), heads, width),
                     {1, 2, 0, 3});
  };
  const Value frames = Range(SizeOf(x, 0));
  const auto placed = [&](const Value& rows) {
    return fields.Derived(0).empty() ? rows : Rotated(rows, frames, fields.Derived(0));
  };
  const Value queries = placed(by_head(0, head_dim)) / std::sqrt(static_cast<float>(head_dim));
  Value scores = Op("MatMul", {queries, Transpose(placed(by_head(1, head_dim)), {0, 1, 3, 2})});

  const Value distances = frames - Unsqueeze(frames, {1});
  if (component.InputDim() > 3 * dim) {
    const int most = fields.Get<int>("MaxDistance");
    const Value places =
        Op("Expand", {Op("Clip", {distances, -most, most}) + most, Op("Shape", {scores})});
    scores = scores + Op("GatherElements", {by_head(3, 2 * most + 1), places}, {{"axis", 3}});
  }
  Mask is_seen = input.valid ? Op("Reshape", {*input.valid, Ints{-1}}) : Mask();
  if (const int left = fields.Get<int>("NumLeftInputs"); left >= 0)
    is_seen = And(is_seen, Op("Greater", {distances, -left - 1}));
  if (const int right = fields.Get<int>("NumRightInputs"); right >= 0)
    is_seen = And(is_seen, Op("Less", {distances, right + 1}));
  const Value weights = Op("Softmax", {Rows{scores, is_seen}.MaskedFill(op::kExcludedScore)});
  return MergeBlocks(Transpose(Op("MatMul", {weights, by_head(2, head_dim)}), {2, 0, 1, 3}), dim);
}

}  // namespace

Rows ApplyToSequence(const Component& component, const Rows& input) {
  const std::string_view type = component.Type();
  if (type == "GroupNormComponent") return {GroupNorm(component, input), input.valid};
  if (type == "TimeConvolutionComponent") return {TimeConvolution(component, input), input.valid};
  Require(type == "SelfAttentionComponent", "a {} has no translation to ONNX", type);
  return {SelfAttention(component, input), input.valid};
}

}  // namespace jebena::exporting
