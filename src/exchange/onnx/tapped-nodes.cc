#include <algorithm>

#include "base/integers.h"
#include "exchange/onnx/stored-fields.h"
#include "exchange/onnx/translate.h"

namespace jebena::exporting {
namespace {

// One Conv along the height, whose channels are the filters of all frames.
Value Convolve(const Component& component, const std::vector<Value>& frames) {
  const StoredFields fields(component);
  const int filters_in = fields.Get<int>("NumFiltersIn");
  const int height_in = fields.Get<int>("HeightIn");
  const int height_out = fields.Get<int>("HeightOut");
  const int step = fields.Get<int>("HeightSubsampleOut");
  const auto& offsets = fields.Get<IntPairs>("Offsets");
  const auto& weights = fields.Get<Matrix>("LinearParams");
  int lowest = 0;
  int highest = 0;
  for (const auto& [time, height] : offsets) {
    lowest = std::min(lowest, height);
    highest = std::max(highest, height);
  }
  const int64_t channels = int64_t{filters_in} * Size(frames);
  const int width = highest - lowest + 1;

  Vector kernel(weights.rows() * channels * width);
  for (int k = 0, frame = 0; k < Size(offsets); ++k) {
    if (k > 0 && offsets[k][0] != offsets[k - 1][0]) ++frame;
    for (int out = 0; out < weights.rows(); ++out) {
      for (int in = 0; in < filters_in; ++in) {
        const int channel = frame * filters_in + in;
        kernel[(out * channels + channel) * width + offsets[k][1] - lowest] =
            weights(out, k * filters_in + in);
      }
    }
  }

  std::vector<Operand> images;
  images.reserve(frames.size());
  for (const Value& frame : frames) {
    images.emplace_back(Op("Reshape", {frame, Ints{-1, height_in, filters_in}}));
  }
  const auto swap_axes = [](const Value& x) { return Transpose(x, {0, 2, 1}); };
  const int above = std::max((height_out - 1) * step + highest - (height_in - 1), 0);
  const Value convolved =
      Op("Conv",
         {swap_axes(ConcatCols(images)),
          Tensor::Of<float>(Type::kFloat, {weights.rows(), channels, width}, kernel),
          fields.Get<Vector>("BiasParams")},
         {{"pads", Ints{-lowest, above}}, {"strides", Ints{step}}});
  const Value time_and_batch = Slice(Op("Shape", {frames.front()}), 0, 0, 2);
  return Op("Reshape", {Slice(swap_axes(convolved), 1, 0, height_out),
                        ConcatCols({time_and_batch, Ints{component.OutputDim()}})});
}

// op::AttentionShape has the formula.
Value Attend(const Component& component, const std::vector<Value>& frames) {
  const StoredFields fields(component);
  const int heads = fields.Get<int>("NumHeads");
  const int key_dim = fields.Get<int>("KeyDim");
  const int value_dim = fields.Get<int>("ValueDim");
  const int positions = Size(frames);
  const auto part = [&](int position, int first, int count) {
    return ColRange(SplitBlocks(frames[position], heads, component.InputDim() / heads), first,
                    count);
  };
  const int own_position = fields.Get<int>("NumLeftInputs");
  const Value query = part(own_position, key_dim + value_dim, key_dim);
  const Value terms = part(own_position, 2 * key_dim + value_dim, positions);

  std::vector<Operand> scores;
  scores.reserve(positions);
  for (int position = 0; position < positions; ++position) {
    scores.emplace_back(RowSums(part(position, 0, key_dim) * query));
  }
  const Value weights = Op("Softmax", {ConcatCols(scores) * fields.Get<float>("KeyScale") + terms});
  Value sum;
  for (int position = 0; position < positions; ++position) {
    const Value weight = ColRange(weights, position, 1);
    const Value term = weight * part(position, key_dim, value_dim);
    sum = position == 0 ? term : sum + term;
  }
  return MergeBlocks(fields.Get<bool>("OutputContext") ? ConcatCols({sum, weights}) : sum,
                     component.OutputDim());
}

Value ApplyToFrames(const Component& component, const std::vector<Value>& frames) {
  if (component.Type() == "TimeHeightConvolutionComponent") return Convolve(component, frames);
  if (component.Type() == "RestrictedAttentionComponent") return Attend(component, frames);
  return ApplyToRows(component, ConcatCols({frames.begin(), frames.end()}));
}

}  // namespace

Rows ApplyToTaps(const Nodes& nodes, int node, const std::function<Rows(int offset)>& read) {
  std::vector<Value> frames;
  Mask valid;
  for (const Tap& tap : nodes.TapsOf(node)) {
    const Rows rows = read(tap.offset);
    frames.push_back(tap.is_required ? rows.values : rows.ZeroFilled());
    if (tap.is_required) valid = And(valid, rows.valid);
  }
  if (const Component* component = nodes.ComponentOf(node)) {
    return {ApplyToFrames(*component, frames), valid};
  }
  const bool is_range = nodes[node].kind == Node::Kind::kDimRange;
  return {
      is_range ? ColRange(frames.front(), nodes[node].dim_offset, nodes[node].dim) : frames.front(),
      valid};
}

}  // namespace jebena::exporting
