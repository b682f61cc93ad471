#include "exchange/onnx/scan.h"

#include <algorithm>

namespace jebena::exporting {

Value Scan::Element(const Value& sequence, Type type) {
  for (const Binding& element : elements_) {
    if (element.outer_in.name == sequence.name) return element.body_in;
  }
  return elements_.emplace_back(Binding{type, sequence, body_->NewValue("Element")}).body_in;
}

Value Scan::State(const Value& initial, Type type) {
  return states_.emplace_back(Binding{type, initial, body_->NewValue("State")}).body_in;
}

Value Scan::SetNext(const Value& state, const Value& next) {
  Binding& binding =
      *std::ranges::find(states_, state.name, [](const Binding& b) { return b.body_in.name; });
  binding.body_out = next;
  return binding.outer_out = outer_.NewValue("Scan");
}

Value Scan::Collect(const Value& value, Type type) {
  collected_.push_back({.type = type, .body_out = value, .outer_out = outer_.NewValue("Scan")});
  return collected_.back().outer_out;
}

std::vector<Scan::Binding> Scan::NeededStates(const std::vector<Value>& results) const {
  std::set<std::string> names;
  for (const Value& result : results) names.insert(result.name);
  for (const Binding& binding : collected_) names.insert(binding.body_out.name);
  std::vector<Binding> needed;
  for (size_t known = 0; std::exchange(known, names.size()) != names.size();) {
    body_->AddSources(names);
    needed.clear();
    for (const Binding& state : states_) {
      if (!names.contains(state.body_in.name) && !names.contains(state.outer_out.name)) continue;
      needed.push_back(state);
      names.insert(state.body_out.name);
    }
  }
  return needed;
}

void Scan::Finish(const std::vector<Value>& results) {
  const int64_t direction = direction_ == Direction::kBackward ? 1 : 0;
  Operator scan{.type = "Scan",
                .attributes = {{"num_scan_inputs", std::ssize(elements_)},
                               {"scan_input_directions", Ints(elements_.size(), direction)}},
                .body = body_};
  if (!collected_.empty()) {
    scan.attributes["scan_output_directions"] = Ints(collected_.size(), direction);
  }
  for (const std::vector<Binding>& bindings : {NeededStates(results), elements_, collected_}) {
    for (const Binding& binding : bindings) {
      if (binding.body_in.graph != nullptr) {
        scan.inputs.push_back(binding.outer_in.name);
        body_->AddInput({binding.body_in.name, binding.type});
      }
      if (binding.body_out.graph != nullptr) {
        scan.outputs.push_back(binding.outer_out.name);
        body_->AddOutput({body_->NewValue("Result").name, binding.type, {"", "", ""}},
                         binding.body_out);
      }
    }
  }
  body_->Prune();
  outer_.Append(std::move(scan));
}

}  // namespace jebena::exporting
