// ONNX's Scan: a body that runs once for each element of some sequences, and carries states.
#pragma once

#include "exchange/onnx/onnx-graph.h"

namespace jebena::exporting {

class Scan {
 public:
  enum class Direction { kForward, kBackward };

  Scan(OnnxGraph& outer, Direction direction)
      : outer_(outer), body_(std::make_shared<OnnxGraph>(&outer)), direction_(direction) {}

  // These return values of the body: an element along the first axis, and the state before a step.
  Value Element(const Value& sequence, Type type);
  Value State(const Value& initial, Type type);

  // These return values that the outer ONNX graph has after Finish(): the state after the last
  // step, and the values of all steps along a new first axis. States and values have three axes.
  Value SetNext(const Value& state, const Value& next);
  Value Collect(const Value& value, Type type);

  // States that no step needs are left out, except for the `results`.
  void Finish(const std::vector<Value>& results = {});

 private:
  // An input or an output of the body, with its value outside. A state is both.
  struct Binding {
    Type type;
    Value outer_in, body_in, body_out, outer_out;
  };

  [[nodiscard]] std::vector<Binding> NeededStates(const std::vector<Value>& results) const;

  OnnxGraph& outer_;
  std::shared_ptr<OnnxGraph> body_;
  Direction direction_;
  std::vector<Binding> states_;
  std::vector<Binding> elements_;
  std::vector<Binding> collected_;
};

}  // namespace jebena::exporting
