#include "nnet/xconfig/type-help.h"

#include <algorithm>

#include "base/text.h"
#include "nnet/components/registry.h"
#include "nnet/xconfig/registry.h"

namespace jebena {
namespace {

constexpr std::string_view kAboutComponents =
    R"(A line of a config is: component name=NAME type=TYPE OPTIONS. An option with ! is required, and one
with = has that default. x is a row of the input, y one of the output, and * multiplies element by
element. With block-dim, each block of a row counts as a row of its own.

A matrix starts with random values, by default of the deviation 1 / sqrt(its columns). The file in
the option matrix takes the place of the dims and deviations; its last column is b, if there is one.
A rank of -1 means 20 for the input and 80 for the output (80 for both in a convolution), but at
most half the dimension. learning-rate-factor applies when a program sets the rate.

A whole sequence is all frames that the input has, time-stride apart. A component that sees one
exists only at multiples of that, needs no context, leaves out masked frames, and cannot be part of
a recurrence.
)";

constexpr std::string_view kAboutLayers =
    R"(A line of an xconfig is: TYPE name=NAME OPTIONS. A layer also takes frozen, and one that reads another
takes input. An option with ! is required, and one with = has that default. Of the others, a dim
follows from the input, and the rest keep the component's default.

An option that ends in -options holds settings for the components that it names, which win over the
layer's own. A dropout-proportion of -1 means no dropout; 0 makes the component, for a schedule to
set. The nodes of a layer N are N.affine, N.relu and so on, or just N if there is one.
)";

std::string Entry(std::string_view names, std::string_view meaning, std::string_view options) {
  return fmt::format("{}\n  {}\n  Options: {}\n", names, meaning,
                     options.empty() ? "none" : options);
}

std::string ComponentEntry(std::string_view type) {
  const std::unique_ptr<Component> component = MakeBlankComponent(type);
  return Entry(type, component->Help().meaning, AllOptionsOf(*component));
}

std::string LayerEntry(const xconfig::LayerType& type) {
  return Entry(type.names, type.meaning, type.options);
}

template <class Types, class EntryOf>
std::string List(std::string_view introduction, const Types& types, EntryOf entry_of) {
  std::string text(introduction);
  for (const auto& type : types) text += '\n' + entry_of(type);
  return text;
}

}  // namespace

std::string TypeHelp(std::string_view subject) {
  if (subject == "components") return List(kAboutComponents, ComponentTypes(), ComponentEntry);
  if (subject == "layers") return List(kAboutLayers, xconfig::LayerTypes(), LayerEntry);
  if (const xconfig::LayerType* layer = xconfig::FindLayerType(subject)) return LayerEntry(*layer);
  Require(std::ranges::count(ComponentTypes(), subject) > 0,
          "there is no type {}; give components or layers for a list", Quote(subject));
  return ComponentEntry(subject);
}

}  // namespace jebena
