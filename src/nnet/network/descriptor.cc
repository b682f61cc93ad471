#include "nnet/network/descriptor.h"

#include <array>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace jebena {

using Kind = Descriptor::Kind;

std::string_view KindName(Kind kind) {
  constexpr std::array<std::string_view, 12> kNames = {
      "",       "Append", "Sum",          "Failover",     "IfDefined", "Const",
      "Offset", "Round",  "ReplaceIndex", "ReplaceIndex", "Switch",    "Scale"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string ToString(const Descriptor& descriptor) {
  const Kind kind = descriptor.kind;
  if (kind == Kind::kNode) return descriptor.node;
  std::vector<std::string> arguments;
  if (kind == Kind::kConst || kind == Kind::kScale) {
    arguments.push_back(fmt::format("{:g}", descriptor.value));
  }
  for (const Descriptor& operand : descriptor.operands) arguments.push_back(ToString(operand));
  const bool replaces = kind == Kind::kReplaceT || kind == Kind::kReplaceX;
  if (replaces) arguments.emplace_back(kind == Kind::kReplaceT ? "t" : "x");
  if (replaces || kind == Kind::kConst || kind == Kind::kOffset || kind == Kind::kRound) {
    arguments.push_back(std::to_string(descriptor.number));
  }
  if (descriptor.dx != 0) arguments.push_back(std::to_string(descriptor.dx));
  return fmt::format("{}({})", KindName(kind), Join(arguments, ", "));
}

int DescriptorDim(const Descriptor& descriptor,
                  const std::function<int(const std::string&)>& node_dim) {
  if (descriptor.kind == Kind::kNode) return node_dim(descriptor.node);
  if (descriptor.kind == Kind::kConst) return descriptor.number;
  int dim = 0;
  for (const Descriptor& operand : descriptor.operands) {
    const int operand_dim = DescriptorDim(operand, node_dim);
    if (descriptor.kind == Kind::kAppend || dim == 0) {
      dim += operand_dim;
      Require(dim <= kMaxDim, "the dim is beyond the limit of {}", kMaxDim);
    } else if (operand_dim != dim) {
      throw Error("the operands of {} have the dims {} and {}", Quote(ToString(descriptor)), dim,
                  operand_dim);
    }
  }
  return dim;
}

}  // namespace jebena
