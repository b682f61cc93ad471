// Making and running networks in tests.
#pragma once

#include <string_view>
#include <vector>

#include "nnet/components/linear-map.h"
#include "nnet/computer/computer.h"
#include "nnet/network/config.h"
#include "support/matrices.h"
#include "support/scratch-folder.h"

namespace jebena {

inline Network NetworkFrom(std::string_view config, uint64_t seed = 1) {
  Network network;
  ScratchFolder folder;
  ApplyConfig(network, ReadConfig(folder.Write("config", config)), seed);
  return network;
}

inline const LinearMap& MapNamed(const Network& network, std::string_view name) {
  return dynamic_cast<const LinearMap&>(
      *network.components.at(network.FindComponent(name)).component);
}

// For each sequence, every `step`-th frame from -left to its length - 1 + right.
inline std::vector<Index> Frames(const std::vector<int>& lengths, int left = 0, int right = 0,
                                 int step = 1) {
  std::vector<Index> indexes;
  for (int n = 0; n < Size(lengths); ++n) {
    for (int t = -left; t < lengths[n] + right; t += step) indexes.push_back({n, t});
  }
  return indexes;
}

// A request with its data. Its objective is the sum of the first output times `output_deriv`.
struct Problem {
  Request request;
  std::vector<Matrix> inputs;
  Matrix output_deriv;
};

inline Problem RandomProblem(Random& random, const Network& network, Request request) {
  const auto random_values = [&](const NodeIndexes& node) {
    return RandomMatrix(random, Size(node.indexes), network.Dim(node.name));
  };
  Problem problem{.output_deriv = random_values(request.outputs.front())};
  for (const NodeIndexes& node : request.inputs) problem.inputs.push_back(random_values(node));
  problem.request = std::move(request);
  return problem;
}

// Returns the first output.
inline Matrix Forward(Computer& computer, const Problem& problem, const RunOptions& options = {}) {
  computer.Prepare(problem.request);
  for (int i = 0; i < Size(problem.inputs); ++i) computer.SetInput(i, problem.inputs[i]);
  computer.Forward(options);
  return computer.DownloadOutput(0);
}

inline SparseMatrix SparseInPlanOrder(const Matrix& values, const OutputRows& output) {
  std::vector<std::vector<SparseElement>> rows(output.values.rows());
  for (int row = 0; row < values.rows(); ++row) {
    for (int col = 0; output.rows[row] != OutputRows::kMasked && col < values.cols(); ++col)
      rows[output.rows[row]].push_back({col, values(row, col)});
  }
  SparseMatrix sparse(values.cols());
  for (const std::vector<SparseElement>& row : rows) sparse.AppendRow(row);
  return sparse;
}

// Padded rows get NaN, which must not matter.
inline void Backward(Backend& backend, Computer& computer, const Problem& problem,
                     Gradient& gradient) {
  const OutputRows output = computer.Output(0);
  if (output.sparse_deriv != nullptr) {
    output.sparse_deriv->Assign(SparseInPlanOrder(problem.output_deriv, output));
    return computer.Backward(gradient);
  }
  backend.Run(op::Fill(output.deriv, std::nanf("")));
  for (int row = 0; row < problem.output_deriv.rows(); ++row) {
    if (output.rows[row] == OutputRows::kMasked) continue;
    backend.Upload(output.deriv.Row(output.rows[row]), problem.output_deriv.Row(row));
  }
  computer.Backward(gradient);
}

}  // namespace jebena
