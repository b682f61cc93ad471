#include "nnet/network/config.h"

#include <algorithm>
#include <unordered_map>

#include "base/integers.h"
#include "base/log.h"
#include "base/text.h"
#include "io/lines.h"
#include "nnet/components/component-io.h"
#include "nnet/network/validate.h"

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

}  // namespace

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
  Definitions components;
  Definitions nodes;
  for (const Statement& statement : config.statements) {
    WithContext(statement.place, [&] {
      ConfigLine line(statement.text);
      if (line.keyword() == "component") {
        const std::string name = line.GetName("name");
        components.Add(name, statement.place);
        WithContext("component " + Quote(name), [&] {
          SetComponent(network, {name, ConfigureComponent(line, initializer)});
        });
        return;
      }
      Node node = ParseNode(line);
      node.origin = statement.place;
      nodes.Add(node.name, node.origin);
      std::erase_if(network.nodes, [&](const Node& old) { return old.name == node.name; });
      network.nodes.push_back(std::move(node));
    });
  }
  ValidateNetwork(network, config.source);
}

void ApplyConfig(Network& network, std::string_view config_name, uint64_t seed) {
  ApplyConfig(network, ReadConfig(config_name), seed);
}

}  // namespace jebena
