// A plan, and what binds it to the sequences of one request: where each of the caller's rows lies,
// which rows are valid, and the row indexes of gathers.
#pragma once

#include <vector>

#include "nnet/computer/row-flags.h"
#include "nnet/computer/shapes.h"
#include "nnet/plan/plan.h"

namespace jebena {

class Computation {
 public:
  static constexpr int kUnused = -1;

  // An input or output of the request.
  struct Port {
    int vertex;
    // For each of the caller's rows, the row of the plan's matrix; kUnused for surplus input, and
    // for a masked output.
    std::vector<int> rows;
  };

  // Makes the plan.
  Computation(Backend& backend, const Dataflow& flow, const Rows& rows, const PlanOptions& options,
              int sequences);
  // Whether it was made from these.
  [[nodiscard]] bool Serves(const Rows& rows, const PlanOptions& options, int sequences) const;
  void Bind(const Request& request, const Shapes& shapes);

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] int sequences() const { return sequences_; }
  [[nodiscard]] const std::vector<Port>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<Port>& outputs() const { return outputs_; }

  [[nodiscard]] const RowFlags& flags() const { return flags_; }

  // The matrix that moves the rows of Plan::gathers[gather].
  [[nodiscard]] const CuSparseView& GatherMatrix(int gather, Step::Direction direction) const {
    return (direction == Step::Direction::kForward ? gatherers_ : scatterers_)[gather].view();
  }

 private:
  [[nodiscard]] Port MakePort(int vertex, const NodeIndexes& node, const Shapes& shapes) const;
  void IndexGathers(const Shapes& shapes);

  const Dataflow& flow_;
  PlanOptions options_;
  int sequences_;
  Plan plan_;
  std::vector<std::vector<SlotSet>> conditional_users_;  // The layouts have the rest of the Rows.

  Request request_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  RowFlags flags_;
  std::vector<CuSparseMatrix> gatherers_;
  std::vector<CuSparseMatrix> scatterers_;
};

}  // namespace jebena
