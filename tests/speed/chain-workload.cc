#include "speed/chain-workload.h"

#include <algorithm>
#include <cmath>

#include "nnet/plan/context.h"
#include "support/networks.h"

namespace jebena {
namespace {

// Of the usual size for its pdfs: four states for each, with nine arcs that lead anywhere.
Wfst RandomDenominator(int pdfs) {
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

}  // namespace

ChainWorkload::ChainWorkload(Backend& backend, std::string_view network, const Shape& shape)
    : shape_(shape),
      network_(ProductionNetwork(network, shape)),
      denominator_(RandomDenominator(shape.outputs)),
      maker_(backend, shape.outputs, denominator_, "the denominator",
             {.leak = 0.1F, .xent = 0.1F}) {}

Minibatch ChainWorkload::Next(Lengths lengths) {
  const auto up_to = [&](int most) {
    return lengths == Lengths::kFixed ? most : random_.Integer(CeilDivide(most, 2), most);
  };
  std::vector<int> frames = {up_to(CeilDivide(shape_.frames, kSubsampling))};
  while (Size(frames) < shape_.sequences) frames.push_back(up_to(frames.front()));
  std::ranges::sort(frames, std::greater());

  ChainExample example;
  for (int n = 0; n < Size(frames); n += example.outputs.back().supervision.sequences) {
    const auto count = static_cast<int>(std::ranges::count(frames, frames[n]));
    example.outputs.push_back(RandomOutput(n, count, frames[n]));
  }
  for (int& count : frames) count *= kSubsampling;
  const Context context = ContextOf(network_);
  const std::vector<Index> inputs = Frames(frames, context.left, context.right);
  example.inputs.push_back(
      {"input", inputs, GeneralMatrix(RandomMatrix(random_, Size(inputs), kFeatures))});
  return maker_.Make(network_, std::move(example));
}

ChainOutput ChainWorkload::RandomOutput(int first, int sequences, int frames) {
  ChainOutput output{"output"};
  output.supervision = {.sequences = sequences, .frames = frames, .labels = shape_.outputs};
  Wfst& path = output.supervision.graphs.emplace_back();
  path.start = path.AddState();
  for (int step = 0, state = 0; step < sequences * frames; ++step) {
    const std::vector<Wfst::Arc>& arcs = denominator_.states[state].arcs;
    Wfst::Arc arc = arcs[random_.Below(Size(arcs))];
    state = std::exchange(arc.to, path.AddState());
    path.states[step].arcs.push_back(arc);
    output.indexes.push_back({first + step % sequences, step / sequences * kSubsampling});
  }
  path.states.back().final_cost = 0;
  return output;
}

}  // namespace jebena
