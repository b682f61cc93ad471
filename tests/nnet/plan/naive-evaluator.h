// Evaluates a RandomNetwork one row at a time, in double, straight from the definitions. It uses
// nothing of the descriptor parser, the planner, the components or the back ends.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "matrix/matrix.h"
#include "nnet/index.h"
#include "nnet/plan/random-network.h"

namespace jebena {

class NaiveEvaluator {
 public:
  using Row = std::vector<double>;
  using Place = std::pair<int, Index>;  // A node and one of its rows.
  // By component: the weights, with the bias as a last column.
  using Parameters = std::map<std::string, DoubleMatrix>;

  enum class Flag { kAbsent, kOff, kPass, kOn };

  // An input row without values is off.
  NaiveEvaluator(const RandomNetwork& graph, std::map<Place, Row> inputs);

  Flag FlagOf(const Place& place);

  // One row per index of the output node. Batch-norm sees exactly the rows that these use. A row
  // that is off is zeros.
  DoubleMatrix Evaluate(const std::vector<Index>& outputs, const Parameters& parameters);

 private:
  // A term of a row: `scale` times a node's row, or times ones, from column `col` on.
  struct Piece {
    std::optional<Place> source;
    double scale = 1;
    int col = 0;
    int dim = 0;
  };
  using Pieces = std::optional<std::vector<Piece>>;  // Nothing if it is not computable.

  bool IsValid(const Place& place) { return FlagOf(place) >= Flag::kPass; }
  Flag FlagOf(const Expression& expression, Index index);
  Flag NewFlagOf(const GraphNode& node, Index index);
  // The frames that global pooling takes.
  std::vector<Index> Pooled(const GraphNode& node, Index index);
  Pieces Expand(const Expression& expression, Index index);
  Pieces Summed(const GraphNode& node, Index index);
  const Pieces& InputOf(const Place& place);
  [[nodiscard]] int Dim(const Expression& expression) const;
  void MarkUsed(const Place& place);
  Row InputRow(const Place& place);
  const Row& Value(const Place& place);
  Row Apply(const Place& place, Row x);

  const std::vector<GraphNode>& nodes_;
  std::map<Place, Row> inputs_;
  std::map<int, std::set<int>> times_;  // Of each sequence's inputs.
  std::map<Place, Flag> flags_;
  std::map<Place, Pieces> pieces_;
  std::map<int, std::set<Index>> used_;
  std::map<Place, Row> values_;
  std::map<int, std::pair<Row, Row>> moments_;
  const Parameters* parameters_ = nullptr;
};

}  // namespace jebena
