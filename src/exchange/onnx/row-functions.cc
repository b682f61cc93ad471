#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/integers.h"
#include "exchange/onnx/stored-fields.h"
#include "exchange/onnx/translate.h"
#include "nnet/components/linear-map.h"

namespace jebena::exporting {
namespace {

struct Call : StoredFields {
  const Component& component;
  const Value& x;

  // `block` once for each block of the input.
  [[nodiscard]] Vector Tiled(const Vector& block) const {
    Vector row(component.InputDim());
    for (size_t col = 0; col < row.size(); ++col) row[col] = block[col % block.size()];
    return row;
  }
};

Value Sigmoid(const Value& x) { return Op("Sigmoid", {x}); }
Value Tanh(const Value& x) { return Op("Tanh", {x}); }
Value Scaled(const Value& x, float scale) { return scale == 1 ? x : x * scale; }

Value Identity(const Call& call) { return call.x; }

// A ConstantFunction exists where its input does, and takes its shape from there.
Value ConstantFunction(const Call& call) {
  return Op("Expand", {ConstantRow(call.component), Op("Shape", {ColRange(call.x, 0, 1)})});
}

Value BatchNorm(const Call& call) {
  const Vector& scales = call.Derived(0);
  const Vector& means = call.Derived(1);
  return (call.x - means) * scales;
}

Value Normalize(const Call& call) {
  constexpr float kMeanSquareFloor = 0x1p-66F;
  const int block = call.Get<int>("BlockDim");
  const float rms = call.Get<float>("TargetRms");
  const Value x = SplitBlocks(call.x, call.component.InputDim() / block, block);
  const Value mean_square = RowSums(x * x) / (static_cast<float>(block) * rms * rms);
  const Value excess = Op("Sqrt", {Op("Max", {mean_square, kMeanSquareFloor})});
  std::vector<Operand> parts = {x / excess};
  if (call.Get<bool>("AddLogStddev")) parts.emplace_back(Op("Log", {Scaled(excess, rms)}));
  return MergeBlocks(ConcatCols(parts), call.component.OutputDim());
}

Value Cosine(const Call& call) {
  constexpr float kLeastSquares = 0x1p-66F;
  Matrix weights = call.Get<Matrix>("Params");
  for (int i = 0; i < weights.rows(); ++i) {
    const std::span<float> row = weights.Row(i);
    const float squares = std::inner_product(row.begin(), row.end(), row.begin(), kLeastSquares);
    for (float& value : row) value *= call.Get<float>("Scale") / std::sqrt(squares);
  }
  return MatMul(call.x, weights) / Op("Sqrt", {RowSums(call.x * call.x) + kLeastSquares});
}

Value LayerNorm(const Call& call) {
  const Value centred = call.x - Mean(call.x, {-1});
  const Value variance = Mean(Op("Pow", {centred, 2.0F}), {-1});
  return centred / Op("Sqrt", {variance + call.Get<float>("Epsilon")}) *
             call.Get<Vector>("Scales") +
         call.Get<Vector>("Offsets");
}

Value Gelu(const Call& call) {
  return call.x * (Op("Erf", {call.x / std::numbers::sqrt2_v<float>}) + 1.0F) * 0.5F;
}

Value Glu(const Call& call) {
  const int dim = call.component.OutputDim();
  return ColRange(call.x, 0, dim) * Sigmoid(ColRange(call.x, dim, dim));
}

Value ScaleByParams(const Call& call) { return call.x * call.Get<Vector>("Params"); }

Value ScaleAndOffset(const Call& call) {
  constexpr float kMinScale = 1e-4F;
  Vector scales = call.Tiled(call.Get<Vector>("Scales"));
  for (float& scale : scales) {
    if (std::abs(scale) < kMinScale) scale = scale < 0 ? -kMinScale : kMinScale;
  }
  return call.x * scales + call.Tiled(call.Get<Vector>("Offsets"));
}

Value ElementwiseProduct(const Call& call) {
  const int dim = call.component.OutputDim();
  Value product = ColRange(call.x, 0, dim);
  for (int col = dim; col < call.component.InputDim(); col += dim) {
    product = product * ColRange(call.x, col, dim);
  }
  return product;
}

// For a component with ColumnLists: the columns of each list along a new last axis. Zeros fill the
// shorter lists.
Value ListedColumns(const Call& call) {
  const Vector& starts = call.Derived(0);
  const Vector& sources = call.Derived(1);
  const int lists = Size(starts) - 1;
  const auto start = [&](int list) { return static_cast<int64_t>(starts[list]); };
  int64_t longest = 0;
  for (int list = 0; list < lists; ++list)
    longest = std::max(longest, start(list + 1) - start(list));
  Ints columns(lists * longest, call.component.InputDim());
  for (int list = 0; list < lists; ++list) {
    std::copy(sources.begin() + start(list), sources.begin() + start(list + 1),
              columns.begin() + list * longest);
  }
  const Value x =
      columns.size() == sources.size() ? call.x : Op("Pad", {call.x, Ints{0, 0, 0, 0, 0, 1}});
  return Op("Gather", {x, Tensor::Of<int64_t>(Type::kInt64, {lists, longest}, columns)},
            {{"axis", 2}});
}

Value ReduceLists(const Call& call, std::string reduction) {
  return Op(std::move(reduction), {ListedColumns(call)}, {{"axes", Ints{3}}, {"keepdims", 0}});
}

Value SumLists(const Call& call) {
  const Value sums = Op("ReduceSum", {ListedColumns(call), Ints{3}}, {{"keepdims", 0}});
  return call.Has("Scale") ? Scaled(sums, call.Get<float>("Scale")) : sums;
}

// All blocks of `x` share the weights and the bias.
Value MapBlocks(const Call& call, const Value& x, const Matrix& weights) {
  const int dim = call.component.OutputDim();
  const Value blocks = SplitBlocks(x, dim / weights.rows(), weights.cols());
  return MergeBlocks(MatMul(blocks, weights) + call.Get<Vector>("BiasParams"), dim);
}

Value RepeatedAffine(const Call& call) {
  return MapBlocks(call, call.x, call.Get<Matrix>("LinearParams"));
}

Value PatchConvolution(const Call& call) {
  return MapBlocks(call, ListedColumns(call), call.Get<Matrix>("FilterParams"));
}

Value BlockAffine(const Call& call) {
  const auto& weights = call.Get<Matrix>("LinearParams");
  const int blocks = call.Get<int>("NumBlocks");
  const int rows = weights.rows() / blocks;
  const int cols = weights.cols();
  std::vector<Operand> parts;
  parts.reserve(blocks);
  for (int block = 0; block < blocks; ++block) {
    parts.emplace_back(
        MatMul(ColRange(call.x, block * cols, cols), weights.Block(block * rows, rows, 0, cols)));
  }
  return ConcatCols(parts) + call.Get<Vector>("BiasParams");
}

// op::LstmInput has the formulas.
Value Lstm(const Call& call) {
  const auto& peepholes = call.Get<Matrix>("Params");
  const int cells = peepholes.cols();
  const auto block = [&](int number) { return ColRange(call.x, number * cells, cells); };
  const auto gate = [&](int number, const Value& argument, const Value& c) {
    const std::span<const float> weights = peepholes.Row(number);
    const Value open = Sigmoid(argument + c * Vector(weights.begin(), weights.end()));
    return call.Get<bool>("UseDropout") ? open * ColRange(call.x, 5 * cells + number, 1) : open;
  };
  const Value previous = block(4);
  const Value kept = gate(1, block(1), previous) * previous;
  const Value input_gate = gate(0, block(0), previous);
  const Value c = kept + input_gate * Tanh(block(2));
  const Value output_gate = gate(2, block(3), c);
  return ConcatCols({c, output_gate * Tanh(c)});
}

// The input is (z, r, a, previous c, previous s), of which an output-gate GRU lacks r and s.
Value Gru(const Call& call) {
  const int cells = call.Get<int>("CellDim");
  const int resets = call.Has("RecurrentDim") ? call.Get<int>("RecurrentDim") : 0;
  const Value z = ColRange(call.x, 0, cells);
  const Value previous = ColRange(call.x, 2 * cells + resets, cells);
  const Value s = ColRange(call.x, call.component.InputDim() - resets, resets);
  const Value term = resets > 0
                         ? MatMul(ColRange(call.x, cells, resets) * s, call.Get<Matrix>("w_h"))
                         : previous * call.Get<Vector>("w_h");
  const Value h = Tanh(ColRange(call.x, cells + resets, cells) + term);
  const Value fresh = (1.0F - z) * h;
  return ConcatCols({h, fresh + z * previous});
}

Value GaussianSample(const Call& call) {
  const int dim = call.Get<int>("Dim");
  const Value mean = ColRange(call.x, 0, dim);
  const Value log_variance = ColRange(call.x, dim, dim);
  const Value square = mean * mean;
  const Value variance = Op("Exp", {log_variance});
  return ConcatCols({mean, RowSums(log_variance + 1.0F - square - variance) * 0.5F});
}

Value Composite(const Call& call) {
  Value x = call.x;
  for (const Component* member : call.component.Members()) {
    // Programs set the mode of whole components only.
    const StoredFields fields(*member);
    Require(!fields.Has("TestMode") || fields.Get<bool>("TestMode"),
            "the {} within it is not in test mode", member->Type());
    x = ApplyToRows(*member, x);
  }
  return x;
}

// One entry per type of component, without its suffix. LinearMaps need none.
using Function = Value (*)(const Call&);
constexpr auto kFunctions = std::to_array<std::pair<std::string_view, Function>>({
    {"BackpropTruncation",
     [](const Call& call) { return Scaled(call.x, call.Get<float>("Scale")); }},
    {"BatchNorm", BatchNorm},
    {"BlockAffine", BlockAffine},
    {"ClipGradient", Identity},
    {"Composite", Composite},
    {"ConstantFunction", ConstantFunction},
    {"Convolution", PatchConvolution},
    {"Cosine", Cosine},
    {"Dropout",
     [](const Call& call) { return Scaled(call.x, 1 - call.Get<float>("DropoutProportion")); }},
    {"ElementwiseProduct", ElementwiseProduct},
    {"FixedBias", [](const Call& call) { return call.x + call.Get<Vector>("Bias"); }},
    {"FixedScale", [](const Call& call) { return call.x * call.Get<Vector>("Scales"); }},
    {"GaussianSample", GaussianSample},
    {"Gelu", Gelu},
    {"GeneralDropout", Identity},
    {"Glu", Glu},
    {"GruNonlinearity", Gru},
    {"LayerNorm", LayerNorm},
    {"LogSoftmax", [](const Call& call) { return Op("LogSoftmax", {call.x}); }},
    {"LstmNonlinearity", Lstm},
    {"Mask", Identity},
    {"Maxpooling", [](const Call& call) { return ReduceLists(call, "ReduceMax"); }},
    {"NaturalGradientPerElementScale", ScaleByParams},
    {"NaturalGradientRepeatedAffine", RepeatedAffine},
    {"NoOp", Identity},
    {"Normalize", Normalize},
    {"OutputGruNonlinearity", Gru},
    {"PerElementOffset",
     [](const Call& call) { return call.x + call.Tiled(call.Get<Vector>("Offsets")); }},
    {"PerElementScale", ScaleByParams},
    {"Permute", SumLists},
    {"Pnorm", [](const Call& call) { return ReduceLists(call, "ReduceL2"); }},
    {"RectifiedLinear", [](const Call& call) { return Op("Relu", {call.x}); }},
    {"RepeatedAffine", RepeatedAffine},
    {"ScaleAndOffset", ScaleAndOffset},
    {"Sigmoid", [](const Call& call) { return Sigmoid(call.x); }},
    {"Silu", [](const Call& call) { return call.x * Sigmoid(call.x); }},
    {"Softmax", [](const Call& call) { return Op("Softmax", {call.x}); }},
    {"SpecAugmentTimeMask", Identity},
    {"SumBlock", SumLists},
    {"SumGroup", SumLists},
    {"Tanh", [](const Call& call) { return Tanh(call.x); }},
});

}  // namespace

Value ApplyToRows(const Component& component, const Value& x) {
  if (const LinearMap* map = AsLinearMap(&component)) {
    const Value product = MatMul(x, map->weights());
    return map->bias().empty() ? product : product + map->bias();
  }
  for (const auto& [type, function] : kFunctions) {
    if (component.Type() == fmt::format("{}Component", type)) {
      return function({StoredFields(component), component, x});
    }
  }
  throw Error("a {} has no translation to ONNX", component.Type());
}

Vector ConstantRow(const Component& component) {
  const StoredFields fields(component);
  if (component.Type() != "DropoutMaskComponent") return fields.Get<Vector>("Output");
  Vector means(component.OutputDim(),
               fields.Get<bool>("Continuous") ? 1 : 1 - fields.Get<float>("DropoutProportion"));
  return means;
}

}  // namespace jebena::exporting
