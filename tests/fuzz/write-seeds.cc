// Writes the seeds that no program does, into the current folder: a config for each type of
// component, an xconfig for each type of layer, and a grammar of OpenFst's type ngram.
#include "base/text.h"
#include "fst/openfst-files.h"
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

// The state 0 starts a sentence, 1 has the unigrams, and 2 follows the word 1.
void WriteBigram() {
  Wfst grammar;
  grammar.start = 0;
  grammar.states = {{.arcs = {{0, 0, 1, 1}, {1, 1, 0.5, 2}}},
                    {.arcs = {{1, 1, 1, 2}, {2, 2, 1, 1}}, .final_cost = 1},
                    {.arcs = {{0, 0, 1, 1}, {2, 2, 0.5, 1}}}};
  WriteText("bigram.fst", WrittenByOpenFst(grammar, {.type = FstType::kNgram}));
}

}  // namespace
}  // namespace jebena

int main() {
  jebena::WriteNetworks();
  jebena::WriteBigram();
}
