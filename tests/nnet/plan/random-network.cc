#include "nnet/plan/random-network.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/integers.h"

namespace jebena {
namespace {

// Most nodes have this dim, so that any two can be added. The others are twice as wide.
constexpr int kDim = 3;
constexpr int kIvector = 1;

class Generator {
 public:
  Generator(Random& random, RandomNetwork& graph, RandomNetwork::Coupling coupling)
      : random_(random), graph_(graph), coupling_(coupling) {}

  void Generate() {
    for (const char* name : {"input", "ivector"}) {
      readable_.push_back(Size(graph_.nodes));
      graph_.nodes.push_back({name, "input", kDim});
      graph_.config += fmt::format("input-node name={} dim={}\n", name, kDim);
    }
    std::swap(readable_[0], readable_[1]);
    for (int layers = random_.Integer(2, 7); layers > 0; --layers) {
      switch (random_.Integer(0, 14)) {
        case 0:
        case 1:
          AddLoop();
          break;
        case 2:
          AddWindow(Input(3), random_.Chance(0.5) ? 1 : -1);
          break;
        case 3:
          random_.Chance(0.6) ? AddStatistics() : AddDistribution();
          break;
        case 4:
        case 5:
          AddMask();
          break;
        case 6:
          AddGlobalPooling();
          break;
        default:
          random_.Chance(0.55) ? AddLinearMap() : AddRowWise();
      }
    }
    const int terms = random_.Integer(1, 2);
    graph_.nodes.push_back({"output", "output", terms * kDim, Input(terms)});
    graph_.config +=
        fmt::format("output-node name=output input={}\n", Text(graph_.nodes.back().input));
  }

 private:
  void AddLinearMap() {
    if (!maps_.empty() && random_.Chance(0.25)) {  // Share an earlier component.
      GraphNode node = graph_.nodes[maps_[random_.Below(Size(maps_))]];
      node.input = Input(node.input.function == "Append" ? Size(node.input.operands) : 1);
      return AddNode(node);
    }
    const int terms = random_.Integer(1, 3);
    GraphNode node{.type = random_.Chance(0.5) ? "Tdnn" : "Affine",
                   .dim = random_.Chance(0.25) ? 2 * kDim : kDim,
                   .input = Input(terms)};
    std::string options =
        fmt::format("input-dim={} output-dim={} bias-stddev=0.5", terms * kDim, node.dim);
    if (node.type == "Tdnn") {
      node.time_offsets = {random_.Integer(0, 3), random_.Integer(-3, -1)};
      options += fmt::format(" time-offsets={}", fmt::join(node.time_offsets, ","));
    }
    if (random_.Chance(0.15)) options += " learning-rate=0";
    maps_.push_back(Size(graph_.nodes));
    AddComponent(node, options);
  }

  void AddRowWise() {
    constexpr std::array kTypes = {"Tanh",       "Sigmoid",   "RectifiedLinear", "NoOp",
                                   "LogSoftmax", "BatchNorm", "BatchNorm"};
    const int terms = random_.Chance(0.25) ? 2 : 1;
    const GraphNode node{.type = kTypes[random_.Below(
                             Size(kTypes) - (coupling_ == RandomNetwork::Coupling::kNone ? 2 : 0))],
                         .dim = terms * kDim,
                         .input = Input(terms)};
    AddComponent(
        node, fmt::format("dim={}{}", node.dim, node.type == "BatchNorm" ? " epsilon=0.25" : ""));
  }

  // A head that reads the layer below and the loop's tail, up to two more layers, and the tail.
  // They may look a frame ahead, but then the delay outweighs that.
  void AddLoop() {
    const int head = Size(graph_.nodes);
    const int inner_layers = random_.Integer(0, 2);
    const int wobble = random_.Chance(0.3) ? 1 : 0;
    const int delay =
        (random_.Integer(1, 3) + wobble * (inner_layers + 1)) * (random_.Chance(0.5) ? 1 : -1);
    const Expression past{"Offset", {{.node = head + inner_layers + 1}}, 0, delay};
    const Expression feedback = random_.Chance(0.7) ? Expression{"IfDefined", {past}}
                                                    : Expression{"Failover", {past, Term(1)}};
    const Expression below = Shifted({.node = readable_.back()});
    const auto add = [&](const std::string& type, const Expression& input) {
      AddComponent({"", type, kDim, input},
                   type == "Affine"
                       ? fmt::format("input-dim={} output-dim={} bias-stddev=0.5", 2 * kDim, kDim)
                       : fmt::format("dim={}", kDim));
    };
    const auto previous = [&] {
      return Expression{
          "Offset", {{.node = readable_.back()}}, 0, random_.Integer(-wobble, wobble)};
    };
    const std::vector<Expression> outside = {Term(1), Term(1)};
    random_.Chance(0.7) ? add("Affine", {"Append", {below, feedback}})
                        : add("NoOp", {"Sum", {below, feedback}});
    for (int i = 0; i < inner_layers; ++i) {
      if (random_.Chance(0.3)) {
        AddWindow({"Append", {previous(), outside[i], feedback}}, delay < 0 ? -1 : 1);
      } else {
        random_.Chance(0.5) ? add("Affine", {"Append", {previous(), outside[i]}})
                            : add("Sigmoid", {"Sum", {previous(), feedback}});
      }
    }
    add("Tanh", previous());
  }

  // Attention or convolution over three terms. It looks only in `direction`, and can do without its
  // farthest frame.
  void AddWindow(const Expression& input, int direction) {
    const int stride = random_.Integer(1, 2);
    const bool attends = random_.Chance(0.5);
    GraphNode node{"", attends ? "RestrictedAttention" : "TimeHeightConvolution", kDim, input};
    const int reach = attends ? 3 : 1;
    for (int i = 1; i <= reach; ++i) node.time_offsets.push_back(i * stride * direction);
    node.optional_offset = node.time_offsets.back();
    std::sort(node.time_offsets.begin(), node.time_offsets.end());
    const std::array sides = {direction < 0 ? "left" : "right", direction < 0 ? "right" : "left"};
    AddComponent(
        node, attends
                  ? fmt::format("key-dim=1 value-dim=3 output-context=false time-stride={0} "
                                "num-{1}-inputs=3 num-{1}-inputs-required=2 num-{2}-inputs=0",
                                stride, sides[0], sides[1])
                  : fmt::format(
                        "num-filters-in=9 num-filters-out=3 height-in=1 height-out=1 "
                        "height-offsets=0 time-offsets={} required-time-offsets=0 bias-stddev=0.5",
                        fmt::join(node.time_offsets, ",")));
  }

  void AddStatistics() {
    const int period = random_.Integer(1, 3);
    GraphNode sums{
        .type = "StatisticsExtraction", .dim = kDim + 1, .input = Input(1), .period = period};
    for (int offset = 1; offset < period; ++offset) sums.time_offsets.push_back(offset);
    AddComponent(sums,
                 fmt::format("input-dim={} output-period={} include-variance=false", kDim, period));
    GraphNode means{"", "StatisticsPooling", kDim, {.node = Size(graph_.nodes) - 1}, "", {}};
    means.period = period;
    const int left = period * random_.Integer(0, 2);
    const int right = period * (random_.Chance(0.3) ? 30 : 1);
    for (int offset = -left; offset <= right; offset += period)
      means.time_offsets.push_back(offset);
    AddComponent(means, fmt::format("input-dim={} input-period={} left-context={} right-context={}",
                                    kDim + 1, period, left, right));
    AddComponent({"", "NoOp", kDim, {"Round", {{.node = readable_.back()}}, 0, period}}, "dim=3");
  }

  void AddMask() {
    const GraphNode node{.type = "Mask",
                         .dim = kDim,
                         .input = Input(1),
                         .mode = random_.Chance(0.7) ? "passthrough" : "active"};
    AddComponent(node, "dim=3 state=" + node.mode);
  }

  // The result goes back to every frame.
  void AddGlobalPooling() {
    constexpr std::array kModes = {"avg", "pnorm", "first", "last"};
    const Expression frames{.node = readable_.back()};
    const GraphNode node{.type = "GlobalPooling",
                         .dim = kDim,
                         .input = random_.Chance(0.2) ? Term(1) : Input(1),
                         .mode = kModes[random_.Below(kModes.size())]};
    AddComponent(node, "dim=3 mode=" + node.mode);
    const Expression pooled{"ReplaceIndex", {{.node = readable_.back()}}};
    readable_.pop_back();
    AddComponent({"",
                  "Tanh",
                  kDim,
                  {"Sum", {frames, {.function = "Scale", .operands = {pooled}, .value = 0.25}}}},
                 "dim=3");
  }

  void AddDistribution() {
    AddComponent({"", "Distribute", kDim, Input(2)}, "input-dim=6 output-dim=3");
    const Expression blocks{.node = readable_.back()};
    AddComponent({"", "Tanh", kDim, {"Sum", {blocks, {"Offset", {blocks}, 0, -1, 1}}}}, "dim=3");
  }

  void AddComponent(GraphNode node, const std::string& options) {
    node.component = fmt::format("c{}", graph_.nodes.size());
    graph_.config +=
        fmt::format("component name={} type={}Component {}\n", node.component, node.type, options);
    AddNode(node);
  }

  void AddNode(GraphNode node) {
    const int number = Size(graph_.nodes);
    node.name = fmt::format("n{}", number);
    graph_.nodes.push_back(node);
    graph_.config += fmt::format("component-node name={} component={} input={}\n", node.name,
                                 node.component, Text(node.input));
    if (node.dim == kDim) return readable_.push_back(number);
    if (node.dim != 2 * kDim) return;
    for (const int offset : {0, random_.Integer(1, kDim)}) {
      const std::string name = fmt::format("n{}", graph_.nodes.size());
      readable_.push_back(Size(graph_.nodes));
      graph_.nodes.push_back({name, "range", kDim, {.node = number}, "", {0}, offset});
      graph_.config += fmt::format("dim-range-node name={} input-node={} dim-offset={} dim={}\n",
                                   name, node.name, offset, kDim);
    }
  }

  // The first term leads to the newest node, so that graphs are deep.
  Expression Input(int terms) {
    Expression append{"Append"};
    append.operands.push_back(random_.Chance(0.5)
                                  ? Shifted({.node = readable_.back()})
                                  : Expression{"Sum", {Term(1), {.node = readable_.back()}}});
    while (Size(append.operands) < terms) append.operands.push_back(Term(2));
    return terms == 1 ? append.operands.front() : append;
  }

  Expression Term(int depth) {
    switch (depth == 0 ? 0 : random_.Integer(0, 9)) {
      case 1:
        return {"Sum", {Term(depth - 1), Term(depth - 1)}};
      case 2:
        return {"IfDefined", {{"Offset", {Term(depth - 1)}, 0, random_.Integer(-9, 9)}}};
      case 3:  // The first arm may ask for an x that exists nowhere.
        return {"Failover",
                {{"Offset", {Term(depth - 1)}, 0, random_.Integer(-9, 9), random_.Chance(0.2)},
                 Term(depth - 1)}};
      case 4:
        return {.function = "Scale",
                .operands = {Term(depth - 1)},
                .value = random_.Integer(-4, 4) / 4.0};
      case 5:
        return {.function = "Const", .a = kDim, .value = random_.Integer(-2, 2) / 2.0};
      case 6:
        return {"Switch", {Read(), Read(), Read()}};
      default:
        return Read();
    }
  }

  Expression Read() {
    const int node = readable_[random_.Below(Size(readable_))];
    if (node == kIvector) return {"ReplaceIndex", {{.node = node}}};
    if (random_.Chance(0.1))
      return {"Offset", {{"ReplaceIndex", {{.node = node}}, 0, 0, 1}}, 0, 0, 2};
    if (random_.Chance(0.2)) return {"Round", {Shifted({.node = node})}, 0, random_.Integer(1, 3)};
    return Shifted({.node = node});
  }

  Expression Shifted(const Expression& inner) {
    return random_.Chance(0.5) ? inner : Expression{"Offset", {inner}, 0, random_.Integer(-2, 2)};
  }

  [[nodiscard]] std::string Text(const Expression& e) const {
    if (e.function.empty())
      return e.node <= kIvector ? graph_.nodes[e.node].name : fmt::format("n{}", e.node);
    if (e.function == "Const") return fmt::format("Const({}, {})", e.value, e.a);
    std::vector<std::string> arguments;
    if (e.function == "Scale") arguments.push_back(fmt::format("{}", e.value));
    for (const Expression& operand : e.operands) arguments.push_back(Text(operand));
    if (e.function == "Offset") arguments.push_back(fmt::format("{}, {}", e.a, e.b));
    if (e.function == "Round") arguments.push_back(fmt::format("{}", e.a));
    if (e.function == "ReplaceIndex")
      arguments.push_back(fmt::format("{}, {}", e.b ? 'x' : 't', e.a));
    return fmt::format("{}({})", e.function, fmt::join(arguments, ", "));
  }

  Random& random_;
  RandomNetwork& graph_;
  RandomNetwork::Coupling coupling_;
  std::vector<int> readable_;  // The nodes of dim kDim.
  std::vector<int> maps_;
};

}  // namespace

RandomNetwork::RandomNetwork(Random& random, Coupling coupling) {
  Generator(random, *this, coupling).Generate();
}

}  // namespace jebena
