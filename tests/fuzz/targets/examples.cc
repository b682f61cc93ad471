// Training examples, plain and for chain training.
#include "chain/examples/chain-edits.h"
#include "chain/examples/chain-merge.h"
#include "examples/frame-selection.h"
#include "fuzz/harness.h"

namespace jebena::fuzz {
namespace {

template <class T>
void MergeWithItself(const T& example) {
  ShapeOf(example, Lengths::kMixed);
  std::vector<T> pair(2, example);
  CheckCopies(MergeExamples(pair));
}

void UsePlain(Example& example) {
  MergeWithItself(example);
  Random random(0);
  FrameSelector({.frame = "random", .left_context = 1, .right_context = 0, .shift = 1})
      .Apply(example, random);
  CheckCopies(example);
}

void UseChain(ChainExample& example) {
  MergeWithItself(example);
  ShiftTimes(example, 2);
  CheckCopies(example);
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  return {{"egs", ArchiveOf<Example>(UsePlain)}, {"cegs", ArchiveOf<ChainExample>(UseChain)}};
}

}  // namespace jebena::fuzz
