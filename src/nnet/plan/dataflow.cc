#include "nnet/plan/dataflow.h"

#include <algorithm>

#include "base/text.h"
#include "nnet/network/cycles.h"
#include "nnet/plan/lowering.h"

namespace jebena {

Dataflow::Dataflow(const Network& network) {
  std::vector<Vertex> unordered = LowerToVertices(network);
  Edges sources;
  for (const Vertex& vertex : unordered) {
    sources.emplace_back();
    for (const Read& read : vertex.reads) sources.back().push_back(read.source);
  }

  std::vector<int> new_numbers(unordered.size());
  for (const std::vector<int>& members : StrongComponents(sources)) {
    const int only = members.front();
    if (only < Size(network.nodes) && network.nodes[only].kind == Node::Kind::kDimRange) continue;
    const bool reads_itself = std::count(sources[only].begin(), sources[only].end(), only) > 0;
    groups_.push_back({size(), size() + Size(members), members.size() > 1 || reads_itself});
    for (const int member : members) {
      Require(!groups_.back().is_loop || unordered[member].sequence_stride == 0,
              "{} works on whole sequences, and so cannot be part of a recurrence",
              Quote(unordered[member].name));
      new_numbers[member] = size();
      vertices_.push_back(std::move(unordered[member]));
    }
  }
  for (Vertex& vertex : vertices_) {
    for (Read& read : vertex.reads) read.source = new_numbers[read.source];
  }
  for (int i = 0; i < Size(network.nodes); ++i) {
    if (network.nodes[i].kind == Node::Kind::kInput) inputs_.push_back(new_numbers[i]);
    if (network.nodes[i].kind == Node::Kind::kOutput) outputs_.push_back(new_numbers[i]);
  }
}

const Group& Dataflow::GroupOf(int vertex) const {
  return *std::partition_point(groups_.begin(), groups_.end(),
                               [vertex](const Group& group) { return group.end <= vertex; });
}

int Dataflow::Input(std::string_view name) const { return Find(inputs_, "input", name); }
int Dataflow::Output(std::string_view name) const { return Find(outputs_, "output", name); }

bool Dataflow::IsOutput(int vertex) const {
  return std::find(outputs_.begin(), outputs_.end(), vertex) != outputs_.end();
}

int Dataflow::Find(const std::vector<int>& among, std::string_view kind,
                   std::string_view name) const {
  std::vector<std::string> names;
  for (const int vertex : among) {
    if (vertices_[vertex].name == name) return vertex;
    names.push_back(Quote(vertices_[vertex].name));
  }
  throw Error("the network has no {} node {}; it has {}", kind, Quote(name), Join(names, ", "));
}

bool Dataflow::HasLoop() const { return std::ranges::any_of(groups_, &Group::is_loop); }

bool Dataflow::PoolsSequences() const {
  return std::ranges::any_of(vertices_, [](const Vertex& vertex) {
    return !vertex.reads.empty() && vertex.reads.front().PoolsSequence();
  });
}

int Dataflow::SequenceStride() const {
  return std::ranges::max_element(vertices_, {}, &Vertex::sequence_stride)->sequence_stride;
}

Dataflow Dataflow::FrameByFrame() && {
  for (Vertex& vertex : vertices_) vertex.sequence_stride = 0;
  return std::move(*this);
}

bool Dataflow::IsTimeInvariant() const {
  const auto is_invariant = [this](const Read& read) {
    const std::optional<Window>& window = read.window;
    return !read.is_conditional &&
           (!window || window->required == std::pair(window->first, window->last)) &&
           (read.map.IsShift() || vertices_[read.source].kind == Vertex::Kind::kConstant);
  };
  return std::ranges::all_of(vertices_, [&](const Vertex& vertex) {
    return vertex.sequence_stride == 0 && std::ranges::all_of(vertex.reads, is_invariant);
  });
}

}  // namespace jebena
