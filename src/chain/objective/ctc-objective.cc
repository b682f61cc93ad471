#include "chain/objective/ctc-objective.h"

#include <cmath>

#include "cudamatrix/scratch.h"

namespace jebena {

// State 2 i has seen i labels and then only blanks, and state 2 i + 1 is within label i.
Wfst CtcGraph(std::span<const int> labels, int blank) {
  Wfst graph{.start = 0, .states = std::vector<Wfst::State>(2 * labels.size() + 1)};
  const int last = Size(graph.states) - 1;
  const auto output_of = [&](int state) { return state % 2 == 0 ? blank : labels[state / 2]; };
  for (int from = 0; from <= last; ++from) {
    const bool may_skip = from + 2 <= last && output_of(from + 2) != output_of(from);
    for (int to = from; to <= std::min(from + (may_skip ? 2 : 1), last); ++to)
      graph.states[from].arcs.push_back({output_of(to) + 1, output_of(to) + 1, 0, to});
    if (from + 1 >= last) graph.states[from].final_cost = 0;
  }
  return graph;
}

bool CtcObjective::HasWeight(const Computer& computer) const {
  Require(!computer.Output(output_).HasMaskedRows(),
          "a mask turns the output off, but CTC needs every frame");
  return true;
}

Future<Evaluation> CtcObjective::Evaluate(const Computer& computer, uint64_t /*seed*/) const {
  Backend& backend = computer.backend();
  const OutputRows output = computer.Output(output_);
  std::vector<int> rows;
  for (const int index : targets_.index_of_frame) rows.push_back(output.rows[index]);

  Scratch scratch(backend);
  Buffer* const frame_rows = scratch.Put(rows);
  const CuSubMatrix y = scratch.Matrix(output.values.rows(), output.values.cols());
  const CuSubVector totals = scratch.Vector(targets_.sequences());
  const op::ForwardBackward sum_over_paths = numerator_.Prepare(
      scratch, targets_.numerator, frame_rows, y, totals.AsColumn(), output.deriv);
  backend.Run(op::Softmax{op::SoftmaxKind::kLog, y, output.values});
  backend.Run(op::Fill(output.deriv));
  backend.Run(sum_over_paths);
  backend.Run(op::SoftmaxBackward{op::SoftmaxKind::kLog, output.deriv, y, output.deriv});

  return
      [output = output_, starts = targets_.frame_starts, totals = backend.DownloadAsync(totals)] {
        Evaluation evaluation;
        Score& score = evaluation.scores[output];
        const Vector logs = totals();
        for (int n = 0; n < Size(logs); ++n) {
          const int frames = starts[n + 1] - starts[n];
          if (std::isinf(logs[n])) {
            evaluation.warning =
                fmt::format("the labels of sequence {} do not fit into its {} frames", n, frames);
          } else {
            score += {logs[n], static_cast<double>(frames)};
          }
        }
        return evaluation;
      };
}

}  // namespace jebena
