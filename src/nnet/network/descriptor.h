// A descriptor gives a row of a node's input in terms of rows of other nodes, such as
// `Append(Offset(a, -1), Sum(a, Scale(0.5, b)))`. It is held in Kaldi's normal form, whose layers
// are, from the outside in:
//
//   Append;  Sum, Failover, IfDefined, Const;  Offset, Round, ReplaceIndex, Switch;  Scale;  a node
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace jebena {

struct Descriptor {
  enum class Kind {
    kNode,
    kAppend,
    kSum,
    kFailover,
    kIfDefined,
    kConst,
    kOffset,
    kRound,
    kReplaceT,
    kReplaceX,
    kSwitch,
    kScale,
  };

  Kind kind = Kind::kNode;
  std::vector<Descriptor> operands;
  std::string node;
  float value = 0;  // Of Const and Scale.
  int number = 0;   // Offset's dt, Round's modulus, the replacing index, Const's dim.
  int dx = 0;       // Of Offset.

  bool operator==(const Descriptor&) const = default;
};

// The result is in normal form.
Descriptor ParseDescriptor(std::string_view text);

// As models store it, with numbers rounded to six digits.
std::string ToString(const Descriptor& descriptor);

// The keyword, such as "Offset".
std::string_view KindName(Descriptor::Kind kind);

// Throws if the operands of a Sum, Failover or Switch differ in dim.
int DescriptorDim(const Descriptor& descriptor,
                  const std::function<int(const std::string& node)>& node_dim);

// Calls `visit` with the name of each node that is read. D is Descriptor, const or not.
template <class D, class Function>
void ForEachNodeName(D& descriptor, const Function& visit) {
  if (descriptor.kind == Descriptor::Kind::kNode) visit(descriptor.node);
  for (auto& operand : descriptor.operands) ForEachNodeName(operand, visit);
}

}  // namespace jebena
