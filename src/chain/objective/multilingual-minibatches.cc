#include "chain/objective/multilingual-minibatches.h"

#include <unistd.h>

#include <utility>

#include "chain/examples/chain-edits.h"

namespace jebena {
namespace {

constexpr std::string_view kOutputPrefix = "output-";

}  // namespace

// All graphs are read now, because the thread that makes minibatches must not use the device.
MultilingualMinibatches::MultilingualMinibatches(Backend& backend, const Network& network,
                                                 std::string folder, const ChainOptions& options)
    : folder_(std::move(folder)) {
  for (const Node& node : network.nodes) {
    if (node.kind != Node::Kind::kOutput || !node.name.starts_with(kOutputPrefix)) continue;
    const std::string language = node.name.substr(kOutputPrefix.size());
    const std::string file = GraphFile(language);
    if (access(file.c_str(), F_OK) != 0) continue;
    languages_.try_emplace(language, backend, network, file, options, node.name);
  }
}

std::string MultilingualMinibatches::GraphFile(std::string_view language) const {
  return fmt::format("{}/{}.den.fst", folder_, language);
}

MinibatchTable MultilingualMinibatches::Table(std::string specifier) {
  const auto make = [this](const Network& network, TableEntry<ChainExample> entry) {
    const std::string_view language = LanguageOf(entry.key).value_or("default");
    const auto found = languages_.find(language);
    Require(found != languages_.end(), "its language needs the output {}{} and the file {}",
            kOutputPrefix, language, GraphFile(language));
    NameOutputFor(language, entry.value);
    return found->second.Make(network, std::move(entry.value));
  };
  return {std::move(specifier), std::function(make)};
}

}  // namespace jebena
