// A plan, and what ties it to the sequences of one request: where each of the caller's rows lies,
// which rows are padded, and the row indexes of gathers. With equal lengths no row is padded.
#pragma once

#include <optional>
#include <vector>

#include "nnet/components/pass.h"
#include "nnet/computer/request.h"
#include "nnet/plan/plan.h"

namespace jebena {

class Shapes;

class Computation {
 public:
  static constexpr int kUnused = -1;

  // An input or output of the request.
  struct Port {
    int vertex;
    // For each of the caller's rows, the row of the plan's matrix; kUnused for surplus input, and
    // for an output that is off.
    std::vector<int> rows;
  };

  // Throws if the request names an unknown node, repeats an index or has too little context.
  Computation(Backend& backend, const Dataflow& flow, Request request);

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] int sequences() const { return sequences_; }
  [[nodiscard]] const std::vector<Port>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<Port>& outputs() const { return outputs_; }

  [[nodiscard]] ValidRows Valid(int vertex, int first_slot, int slots) const;

  // The matrix that moves the rows of Plan::gathers[gather].
  [[nodiscard]] const CuSparseView& Mover(int gather, Step::Direction direction) const {
    return (direction == Step::Direction::kForward ? gatherers_ : scatterers_)[gather].view();
  }

 private:
  struct Mask {
    CuMatrix flags;
    std::vector<int> valid_before;  // Per position, and for the end.
  };

  void FlagValidRows(Backend& backend, const Shapes& shapes);
  void IndexGathers(Backend& backend, const Dataflow& flow, const Shapes& shapes);

  Request request_;
  Plan plan_;
  int sequences_ = 0;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<std::optional<Mask>> masks_;  // Per vertex that has padded rows.
  std::vector<CuSparseMatrix> gatherers_;
  std::vector<CuSparseMatrix> scatterers_;
};

}  // namespace jebena
