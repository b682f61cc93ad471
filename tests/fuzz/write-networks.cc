// Writes a config for each type of component and an xconfig for each type of layer, as seeds, into
// the current folder.
#include "base/text.h"
#include "io/output.h"
#include "nnet/components/component-cases.h"
#include "nnet/xconfig/layer-examples.h"
#include "nnet/xconfig/registry.h"

namespace jebena {
namespace {

// The options of the example, and the defaults of the others, so that mutations can change them.
std::string AllOptions(const xconfig::LayerType& type) {
  std::string options = fmt::format(" {}", xconfig::kExamples.at(Words(type.names).front()));
  for (const std::string_view option : Words(type.options)) {
    const std::vector<std::string_view> parts = Split(option, '=');
    if (parts.size() == 2 && options.find(fmt::format(" {}=", parts[0])) == std::string::npos) {
      options += fmt::format(" {}", option);
    }
  }
  return options;
}

void WriteNetworks() {
  int number = 0;
  for (const Case& example : kCases) {
    WriteText(fmt::format("{}-{}.config", example.type, ++number), ConfigAround(example));
  }
  for (const xconfig::LayerType& type : xconfig::LayerTypes()) {
    for (const std::string_view name : Words(type.names)) {
      WriteText(fmt::format("{}.xconfig", name),
                Join(xconfig::LinesAround(name, AllOptions(type)), "\n"));
    }
  }
}

}  // namespace
}  // namespace jebena

int main() { jebena::WriteNetworks(); }
