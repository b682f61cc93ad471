#include "nnet/graph/config.h"

#include <algorithm>
#include <unordered_map>

#include "base/integers.h"
#include "base/log.h"
#include "base/text.h"
#include "io/lines.h"
#include "nnet/components/component-io.h"
#include "nnet/graph/validate.h"

namespace jebena {
namespace {

// Where each name of one kind was defined in this file.
class Definitions {
 public:
  void Add(const std::string& name, const std::string& place) {
    const auto [known, is_new] = places_.emplace(name, place);
    Require(is_new, "{} is already defined at {}", Quote(name), known->second);
  }

 private:
  std::unordered_map<std::string, std::string> places_;
};

void SetComponent(Network& network, NamedComponent named) {
  if (const int old = network.FindComponent(named.name); old != Network::kNone) {
    network.components[old] = std::move(named);
  } else {
    network.components.push_back(std::move(named));
  }
}

void WarnOfUnusedParts(const Network& network, std::string_view source) {
  const std::vector<bool> used = UsedNodes(network);
  for (int i = 0; i < Size(network.nodes); ++i) {
    if (!used[i]) Warn("{}: no output depends on node {}", source, Quote(network.nodes[i].name));
  }
  for (const NamedComponent& named : network.components) {
    if (std::none_of(network.nodes.begin(), network.nodes.end(),
                     [&](const Node& node) { return node.component == named.name; })) {
      Warn("{}: no node uses component {}", source, Quote(named.name));
    }
  }
}

}  // namespace

void ApplyConfig(Network& network, std::string_view config_name, uint64_t seed) {
  Initializer initializer(seed);
  Definitions components;
  Definitions nodes;
  LineReader lines(config_name);
  while (const std::optional<std::string> line = lines.Next()) {
    if (WithoutComment(*line).empty()) continue;
    WithContext(lines.Place(), [&] {
      ConfigLine statement(WithoutComment(*line));
      if (statement.keyword() == "component") {
        const std::string name = statement.GetName("name");
        components.Add(name, lines.Place());
        WithContext("component " + Quote(name), [&] {
          SetComponent(network, {name, ConfigureComponent(statement, initializer)});
        });
        return;
      }
      Node node = ParseNode(statement);
      node.origin = lines.Place();
      nodes.Add(node.name, node.origin);
      std::erase_if(network.nodes, [&](const Node& old) { return old.name == node.name; });
      network.nodes.push_back(std::move(node));
    });
  }
  ValidateNetwork(network, lines.input().name());
  WarnOfUnusedParts(network, lines.input().name());
}

}  // namespace jebena
