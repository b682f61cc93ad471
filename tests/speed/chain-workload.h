// LF-MMI's supervision and denominator graph for the minibatch of tdnnf-workload.h.
#pragma once

#include "chain/examples/chain-example.h"
#include "speed/tdnnf-workload.h"

namespace jebena {

// Of the usual size for its pdfs: four states for each, with nine arcs that lead anywhere.
inline Wfst RandomDenominator(int pdfs) {
  constexpr int kArcsPerState = 9;
  Random random(1);
  Wfst graph{0, std::vector<Wfst::State>(size_t{4} * pdfs, {.final_cost = 0})};
  for (Wfst::State& state : graph.states) {
    while (Size(state.arcs) < kArcsPerState) {
      const int label = random.Integer(1, pdfs);
      state.arcs.push_back(
          {label, label, std::log(1.0F * kArcsPerState), random.Integer(0, 4 * pdfs - 1)});
    }
  }
  return graph;
}

// The numerator is one path through the denominator for each sequence.
inline ChainExample WithChainOutput(const Shape& shape, const Example& example,
                                    const Wfst& denominator) {
  ChainOutput output{"output"};
  Supervision& supervision = output.supervision;
  supervision = {.sequences = shape.sequences,
                 .frames = CeilDivide(shape.frames, kSubsampling),
                 .labels = shape.outputs};
  Wfst& path = supervision.graphs.emplace_back();
  path.start = path.AddState();
  Random random(2);
  for (int step = 0, state = 0; step < supervision.sequences * supervision.frames; ++step) {
    const std::vector<Wfst::Arc>& arcs = denominator.states[state].arcs;
    Wfst::Arc arc = arcs[random.Below(Size(arcs))];
    state = std::exchange(arc.to, path.AddState());
    path.states[step].arcs.push_back(arc);
    output.indexes.push_back({step % shape.sequences, step / shape.sequences * kSubsampling});
  }
  path.states.back().final_cost = 0;
  return {{example.ios.front()}, {output}};
}

}  // namespace jebena
