#pragma once

#include "fuzz/harness.h"
#include "nnet/model/model-info.h"
#include "nnet/model/network-codec.h"
#include "nnet/plan/plan.h"
#include "nnet/plan/rows.h"

namespace jebena::fuzz {

// Plans both passes for the first frames of each output.
inline void PlanTraining(const Network& network) {
  const Dataflow flow(network);
  SequenceRequest request;
  for (const Node& node : network.nodes) {
    if (node.kind == Node::Kind::kInput) {
      request.inputs.push_back({flow.Input(node.name), SlotSet::Range(-8, 12)});
    } else if (node.kind == Node::Kind::kOutput) {
      request.outputs.push_back({flow.Output(node.name), SlotSet::Range(0, 3)});
    }
  }
  const std::vector<SlotSet> computable = ComputableSlots(flow, request);
  for (VertexSlots& output : request.outputs) output.slots = computable[output.vertex];
  DescribePlan(flow, MakePlan(flow, Needs(flow, {&request, 1}).Union(), {.with_gradient = true}));
}

// A network that was accepted can be stored, planned and described.
inline void CheckNetwork(const Network& network) {
  CheckCopies(network);
  // A recurrence that is read at an offset of 100,000 frames has so many steps.
  MayExhaustMemory([&] { PlanTraining(network); });
  DescribeNetwork(network);
  DescribeNetworkAsJson(network);
  DrawNetwork(network);
}

}  // namespace jebena::fuzz
