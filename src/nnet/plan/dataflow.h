// A network reduced to what planning needs: its vertices, in the order of computing.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "nnet/network/network.h"
#include "nnet/plan/vertex.h"

namespace jebena {

// One vertex, or the vertices of a recurrent loop, each of which depends on all the others.
struct Group {
  [[nodiscard]] bool Contains(int vertex) const { return vertex >= begin && vertex < end; }

  int begin;
  int end;
  bool is_loop;
};

// Each group comes after those that it reads. It points into the network that it was made from.
class Dataflow {
 public:
  explicit Dataflow(const Network& network);

  [[nodiscard]] int size() const { return static_cast<int>(vertices_.size()); }
  const Vertex& operator[](int vertex) const { return vertices_[vertex]; }
  [[nodiscard]] std::span<const Group> groups() const { return groups_; }
  [[nodiscard]] const Group& GroupOf(int vertex) const;

  // These throw if there is no such node.
  [[nodiscard]] int Input(std::string_view name) const;
  [[nodiscard]] int Output(std::string_view name) const;

  [[nodiscard]] bool IsOutput(int vertex) const;

  // Whether it has global pooling, so that an utterance cannot be cut into chunks.
  [[nodiscard]] bool PoolsSequences() const;
  // The largest stride of a component that works on whole sequences; 0 if there is none.
  [[nodiscard]] int SequenceStride() const;
  // As if those took each frame by itself.
  [[nodiscard]] Dataflow FrameByFrame() &&;
  [[nodiscard]] bool HasLoop() const;

  // Whether an output depends on the frames around it alone, and not on where its chunk begins or
  // on how much context is supplied.
  [[nodiscard]] bool IsTimeInvariant() const;

 private:
  [[nodiscard]] int Find(const std::vector<int>& among, std::string_view kind,
                         std::string_view name) const;

  std::vector<Vertex> vertices_;
  std::vector<Group> groups_;
  std::vector<int> inputs_;
  std::vector<int> outputs_;
};

}  // namespace jebena
