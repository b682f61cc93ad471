// Networks, acoustic models, transition models, trees and topologies.
#include "fuzz/network-checks.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/model/raw-model.h"

namespace jebena::fuzz {
namespace {

void CheckAcousticModel() {
  const AcousticModel model = ReadAcousticModel(kInput);
  CheckCopies(model.transitions);
  DescribeTransitions(model.transitions);
  DescribeAcousticModel(model);
}

void CheckTransitions() {
  const auto model = ReadObject<TransitionModel>(kInput);
  CheckCopies(model);
  DescribeTransitions(model);
  for (const TransitionModel::Tuple& tuple : model.tuples()) (void)model.FirstId(tuple);
}

// A recipe's first step joins a topology and a tree.
void CheckTreeAndTopology() {
  Reader reader(kInput);
  const auto topology = Decode<Topology>(reader);
  CheckCopies(topology);
  reader.AcceptLineEnd();
  const auto tree = Decode<Tree>(reader);
  CheckCopies(tree);
  CheckCopies(TransitionModel::FromTree(tree, topology));
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  return {{"raw", {[] { CheckNetwork(ReadModel(kInput)); }}},
          {"mdl", {CheckAcousticModel}},
          {"transitions", {CheckTransitions}},
          {"topology and tree", {CheckTreeAndTopology}}};
}

}  // namespace jebena::fuzz
