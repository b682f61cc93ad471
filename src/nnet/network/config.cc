#include "nnet/network/config.h"

#include <unordered_map>

#include "base/integers.h"
#include "base/log.h"
#include "base/text.h"
#include "io/lines.h"
#include "nnet/components/component-io.h"
#include "nnet/network/validate.h"

namespace jebena {
namespace {

void SetComponent(Network& network, NamedComponent named) {
  if (const int old = network.FindComponent(named.name); old != Network::kNone) {
    network.components[old] = std::move(named);
  } else {
    network.components.push_back(std::move(named));
  }
}

}  // namespace

void WarnOfUnusedParts(const Network& network, std::string_view source) {
  const std::vector<bool> used = UsedNodes(network);
  for (int i = 0; i < Size(network.nodes); ++i) {
    if (!used[i]) Warn("{}: no output depends on node {}", source, Quote(network.nodes[i].name));
  }
  for (const NamedComponent& named : network.components) {
    if (!network.UsesComponent(named.name))
      Warn("{}: no node uses component {}", source, Quote(named.name));
  }
}

Config ReadConfig(std::string_view name) {
  LineReader lines(name);
  Config config{lines.input().name()};
  while (const std::optional<std::string> line = lines.Next()) {
    const std::string_view text = WithoutComment(*line);
    if (!text.empty()) config.statements.push_back({std::string(text), lines.Place()});
  }
  return config;
}

void ApplyConfig(Network& network, const Config& config, uint64_t seed) {
  Initializer initializer(seed);
  std::unordered_map<std::string, std::string> components;  // Where each was defined.
  std::unordered_map<std::string, std::string> nodes;
  for (const Statement& statement : config.statements) {
    const auto define = [&](auto& places, const std::string& name) {
      const auto [known, is_new] = places.emplace(name, statement.place);
      Require(is_new, "{} is already defined at {}", Quote(name), known->second);
    };
    WithContext(statement.place, [&] {
      ConfigLine line(statement.text);
      if (line.keyword() == "component") {
        const std::string name = line.GetName("name");
        define(components, name);
        WithContext("component " + Quote(name), [&] {
          SetComponent(network, {name, ConfigureComponent(line, initializer)});
        });
        return;
      }
      Node node = ParseNode(line);
      node.origin = statement.place;
      define(nodes, node.name);
      std::erase_if(network.nodes, [&](const Node& old) { return old.name == node.name; });
      network.nodes.push_back(std::move(node));
    });
  }
  ValidateNetwork(network, config.source);
}

}  // namespace jebena
