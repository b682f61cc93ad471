#include <functional>

#include "bin/compute/lda-stats-main.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Rows are weighted by the labels, which cannot be negative. With --rand-prune=x, a weight w below
x becomes x with the probability w / x. Accuracy does not fall with the number of frames, or with
their distance from zero.
)";

int main(int argc, char** argv) {
  Program program(
      "Gather statistics of a model's output by class, for nnet-get-feature-transform.\n"
      "The model is the part of a network before the transform; often it only splices frames.",
      "nnet-acc-lda-stats --rand-prune=4 1.raw ark:egs.ark lda.stats", kNotes);
  return LdaStatsMain<Example>(program, argc, argv, [](Backend&) { return std::identity(); });
}
