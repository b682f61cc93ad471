// Cycles in a directed graph. No search recurses, since a chain of nodes may be long.
#pragma once

#include <vector>

namespace jebena {

using Edges = std::vector<std::vector<int>>;  // For each node, those that it reads.

// The strongly connected components, in topological order: each after those that it reads.
std::vector<std::vector<int>> StrongComponents(const Edges& sources);

// Some cycle, in which each node reads the next and the last reads the first; empty if there is
// none.
std::vector<int> FindCycle(const Edges& sources);

}  // namespace jebena
