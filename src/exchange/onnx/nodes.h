// The nodes of a network as the exporter sees them: by number, and with the frames that they read.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "nnet/network/network.h"

namespace jebena::exporting {

// A node reads its input descriptor at its own time plus `offset`.
struct Tap {
  int offset = 0;
  bool is_required = true;
};

// One node's read of another.
struct Edge {
  int source = 0;
  std::optional<int64_t> shift;  // If the distance in time is fixed.
};

class Nodes {
 public:
  explicit Nodes(const Network& network);

  [[nodiscard]] int size() const { return static_cast<int>(network_.nodes.size()); }
  const Node& operator[](int node) const { return network_.nodes[node]; }
  [[nodiscard]] int Find(const std::string& name) const { return numbers_.at(name); }
  [[nodiscard]] int Dim(int node) const { return network_.Dim((*this)[node]); }
  [[nodiscard]] int Dim(const Descriptor& descriptor) const { return network_.Dim(descriptor); }

  // Null unless it is a component node.
  [[nodiscard]] const Component* ComponentOf(int node) const;
  // The window of statistics or of global pooling. Such a node has no taps.
  [[nodiscard]] std::optional<Window> PoolingOf(int node) const;
  // As in Traits.
  [[nodiscard]] int SequenceStrideOf(int node) const;
  [[nodiscard]] std::vector<Tap> TapsOf(int node) const;
  [[nodiscard]] std::vector<Edge> EdgesOf(int node) const;

  // For the context of an error.
  [[nodiscard]] std::string CannotExport(int node) const;

 private:
  void AddEdges(const Descriptor& descriptor, std::optional<int64_t> shift,
                std::vector<Edge>& edges) const;

  const Network& network_;
  std::unordered_map<std::string, int> numbers_;
};

}  // namespace jebena::exporting
