// Graphs and sequences in the form that the forward-backward operations take.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/scratch.h"

namespace jebena {

struct ArcGroups {
  [[nodiscard]] int size() const { return Size(starts) - 1; }
  [[nodiscard]] std::span<const GraphArc> operator[](int group) const {
    return {arcs.data() + starts[group], arcs.data() + starts[group + 1]};
  }

  std::vector<int> starts = {0};
  std::vector<GraphArc> arcs;
};

// A group for each value of `key` below `groups`. Within one, arcs keep their order.
ArcGroups GroupBy(int GraphArc::*key, int groups, std::span<const GraphArc> arcs);

// Each arc is listed by destination, by source and by pdf, so that no sum needs atomics.
struct GroupedGraph {
  ArcGroups entering;
  ArcGroups leaving;
  ArcGroups emitting;
};

class DeviceGraph {
 public:
  explicit DeviceGraph(Backend& backend);

  CuGraph Assign(const GroupedGraph& graph);

 private:
  std::vector<GrowingBuffer> buffers_;
};

// `starts` has the first frame of each sequence, and then the number of frames.
inline CuSequences PutSequences(Scratch& scratch, std::span<const int> starts, Buffer* rows) {
  CuSequences sequences{scratch.Put(starts), rows, Size(starts) - 1, starts.back()};
  for (int s = 0; s < sequences.count; ++s)
    sequences.longest = std::max(sequences.longest, starts[s + 1] - starts[s]);
  return sequences;
}

}  // namespace jebena
