#include "bin/compute/lda-stats-main.h"
#include "chain/objective/frame-labels.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The labels are the stored alignment, or else the numerator's posteriors at an output of 0.
)";

int main(int argc, char** argv) {
  Program program("As nnet-acc-lda-stats, from chain examples, whose classes are pdfs.",
                  "nnet-chain-acc-lda-stats 1.raw ark:cegs.ark lda.stats", kNotes);
  return LdaStatsMain<ChainExample>(program, argc, argv,
                                    [](Backend& backend) { return FrameLabeller(backend); });
}
