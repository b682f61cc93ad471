// The layer language.
#include "nnet/xconfig/xconfig.h"

#include "fuzz/network-checks.h"

namespace jebena::fuzz {
namespace {

void CheckXconfig() {
  const Expansion expansion = ExpandXconfig(ReadConfig(kInput), {});
  if (!expansion.matrices.empty()) return;  // Safe mode would not write them.
  Network network;
  ApplyConfig(network, expansion.reference, 0);
  CheckNetwork(network);
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  return {{"xconfig", {.check = CheckXconfig, .names_files = true, .may_exhaust_memory = true}}};
}

}  // namespace jebena::fuzz
