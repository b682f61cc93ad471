#include <functional>

#include "bin/compute/lda-stats-main.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Gather statistics of a model's output by class, for nnet-get-feature-transform.\n"
      "The model is the part of a network before the transform; often it only splices frames.",
      "nnet-acc-lda-stats --rand-prune=4 1.raw ark:egs.ark lda.stats");
  return LdaStatsMain<Example>(program, argc, argv, [](Backend&) { return std::identity(); });
}
