// FSTs and lattices, in OpenFst's binary forms and as text.
#include "decode/best-path.h"
#include "decode/time-span-codec.h"
#include "fst/flat-wfst.h"
#include "fst/wfst-codec.h"
#include "fuzz/harness.h"

namespace jebena::fuzz {
namespace {

void CheckGraph() {
  const auto graph = ReadObject<Wfst>(kInput);
  CheckCopies(graph);
  MustSucceed([&] { JEBENA_CHECK(ReadObject<FlatWfst>(kInput).Unflattened() == graph); });
}

void UseLattice(Lattice& lattice) {
  const Lattice compacted = Compacted(lattice);
  WriteObject(kCopy, LatticeInForm{compacted, LatticeInForm::Form::kExpanded}, Encoding::kBinary);
  MustSucceed([] { ReadObject<Lattice>(kCopy); });
  BestPath(lattice);
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  return {{"fst", {CheckGraph}},
          {"fsts", ArchiveOf<Wfst>()},
          {"times", ArchiveOf<std::vector<TimeSpan>>()},
          {"lattices", ArchiveOf<Lattice>(UseLattice)}};
}

}  // namespace jebena::fuzz
