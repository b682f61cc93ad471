// Network configs: one statement per line, each a node or a component.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "nnet/network/network.h"

namespace jebena {

struct Statement {
  std::string text;
  std::string place;  // `file:line`.
};

struct Config {
  std::string source;  // The file, for messages.
  std::vector<Statement> statements;
};

// The lines of a file, without comments and blank ones.
Config ReadConfig(std::string_view name);

// Adds the statements to `network`, which may be empty. A component with a known name is replaced
// in its place; a node with one is removed, and the new one goes to the end.
void ApplyConfig(Network& network, const Config& config, uint64_t seed);

// Warns of each node and component that no output needs.
void WarnOfUnusedParts(const Network& network, std::string_view source);

}  // namespace jebena
