#include "nnet/xconfig/layer.h"

#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "nnet/components/registry.h"

namespace jebena::xconfig {
namespace {

// The options under which training leaves a component as it is.
std::string FrozenOptions(std::string_view type) {
  const std::unique_ptr<Component> blank = MakeBlankComponent(fmt::format("{}Component", type));
  const Traits traits = blank->GetTraits();
  if (traits.is_batch_norm || traits.is_random) return "test-mode=true ";
  if (!blank->update()) return "";
  std::string options = "learning-rate-factor=0 learning-rate=0 ";
  blank->VisitFields([&](const Field& field) {
    if (field.option == "orthonormal-constraint") options += "orthonormal-constraint=0 ";
  });
  return options;
}

}  // namespace

Layer::Layer(const ConfigLine& line, const LayerType& type, std::string name, std::string place,
             Scope& scope, Expansion& expansion)
    : LayerOptions(line, fmt::format("name! {} {}", type.has_input ? "input=[-1] frozen=false" : "",
                                     type.options)),
      type_(line.keyword()),
      name_(std::move(name)),
      place_(std::move(place)),
      scope_(scope),
      expansion_(expansion) {
  if (Has("include-in-init") && Bool("include-in-init")) targets_.push_back(&Expansion::initial);
  if (!type.has_input) return;
  const std::string& input = Text("input");
  WithContext("input", [&] {
    in_ = top_ = scope.Resolve(input);
    RequireDim("its dim", InDim());
  });
}

void Layer::Expand(const Statement& line, Scope& scope, Expansion& expansion) {
  ConfigLine parsed(line.text);
  const LayerType* type = FindLayerType(parsed.keyword());
  Require(type != nullptr, "there is no type of layer {}", Quote(parsed.keyword()));
  const std::string name = parsed.GetName("name");
  WithContext("layer " + Quote(name), [&] {
    scope.RequireNewLayer(name);
    Layer layer(parsed, *type, name, line.place, scope, expansion);
    type->expand(layer);
    scope.AddLayer(name, layer.top_.empty() ? std::nullopt : std::optional(layer.top_));
  });
}

std::vector<std::string_view> Layer::Steps() const {
  std::vector<std::string_view> steps = Split(type_, '-');
  steps.pop_back();
  return steps;
}

int Layer::InDimOver(std::string_view key) const {
  const int divisor = Dim(key);
  Require(InDim() % divisor == 0, "{}={} does not divide the input's dim {}", key, divisor,
          InDim());
  return InDim() / divisor;
}

void Layer::Add(std::string_view name, std::string_view type, int64_t dim,
                std::string_view options) {
  Define(name, type, dim, options);
  Apply(name, name, top_);
}

void Layer::Map(std::string_view name, std::string_view type, int64_t dim,
                std::string_view options) {
  Add(name, type, dim, fmt::format("input-dim={} output-dim={} {}", TopDim(), dim, options));
}

void Layer::Step(std::string_view name, std::string_view type, std::string_view options) {
  Add(name, type, TopDim(), fmt::format("dim={} {}", TopDim(), options));
}

void Layer::Define(std::string_view name, std::string_view type, int64_t dim,
                   std::string_view options) {
  Require(dim >= 1 && dim <= kMaxDim, "{} would have dim {}; dims go from 1 to {}",
          Quote(Named(name)), dim, kMaxDim);
  output_dims_[Named(name)] = static_cast<int>(dim);
  Emit(fmt::format("component name={} type={}Component {}{}", Named(name), type,
                   Bool("frozen") ? FrozenOptions(type) : "", ForComponent(options)));
}

void Layer::Apply(std::string_view node, std::string_view component, std::string_view input) {
  Emit(Named(fmt::format("component-node name={} component={} input={}", node, component, input)));
  AddNode(node, output_dims_.at(Named(component)));
}

void Layer::Nest(std::string_view name, std::string_view type, std::string_view options) {
  const ConfigLine line(
      fmt::format("{} {} {}", type, ForComponent("name input frozen"), ForComponent(options)));
  const LayerType& inner_type = *FindLayerType(type);
  Layer inner(line, inner_type, Named(name), place_, scope_, expansion_);
  inner.in_ = inner.top_ = top_;
  inner_type.expand(inner);
  top_ = inner.top_;
}

void Layer::Range(std::string_view name, std::string_view source, int offset, int dim) {
  Require(IsName(Named(source)), "the input must be one node, found {}", Quote(source));
  Emit(Named(fmt::format("dim-range-node name={} input-node={} dim-offset={} dim={}", name, source,
                         offset, dim)));
  AddNode(name, dim);
}

void Layer::Input(int dim) {
  Emit(fmt::format("input-node name={} dim={}", name_, dim));
  AddNode(name_, dim);
}

void Layer::Output(std::string_view name, int delay, std::string_view objective) {
  Emit(fmt::format("output-node name={} input={} objective={}", Named(name), Shifted(top_, delay),
                   objective));
  top_.clear();
}

void Layer::AddMatrixFile(std::string name, Matrix values) {
  expansion_.matrices.push_back({std::move(name), std::move(values), place_});
}

void Layer::Warn(std::string_view message) const {
  jebena::Warn("{}: layer {}: {}", place_, Quote(name_), message);
}

std::string Layer::Named(std::string_view text) const {
  std::string named;
  for (const char c : text) c == '@' ? named += name_ : named += c;
  return named;
}

void Layer::AddNode(std::string_view name, int dim) {
  top_ = Named(name);
  scope_.AddNode(top_, dim);
}

void Layer::Emit(const std::string& statement) {
  for (const Target target : targets_) {
    (expansion_.*target).statements.push_back({std::string(Trim(statement)), place_});
  }
}

}  // namespace jebena::xconfig
