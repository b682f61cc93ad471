// ONNX's Scan: a body that runs once for each element of some sequences, and hands states on.
#pragma once

#include "exchange/onnx/onnx-graph.h"

namespace jebena::exporting {

class Scan {
 public:
  enum class Direction { kForward, kBackward };

  Scan(Graph& outer, Direction direction)
      : outer_(outer), body_(std::make_shared<Graph>(&outer)), direction_(direction) {}

  // These return values of the body: an element along the first axis, and the state before a step.
  Value Element(const Value& sequence, Type type);
  Value State(const Value& initial, Type type);

  // These return values that the outer graph has after Finish(): the state after the last step,
  // and the values of all steps along a new first axis. States and values have three axes.
  Value SetNext(const Value& state, const Value& next);
  Value Collect(const Value& value, Type type);

  // States that no step needs are left out, except for the `results`.
  void Finish(const std::vector<Value>& results = {});

 private:
  // What passes between the two graphs. A state does so in both directions.
  struct Link {
    Type type;
    Value outer_in, body_in, body_out, outer_out;
  };

  [[nodiscard]] std::vector<Link> NeededStates(const std::vector<Value>& results) const;

  Graph& outer_;
  std::shared_ptr<Graph> body_;
  Direction direction_;
  std::vector<Link> states_;
  std::vector<Link> elements_;
  std::vector<Link> collected_;
};

}  // namespace jebena::exporting
