#include "bin/chain/chain-train-main.h"
#include "chain/objective/chain-minibatches.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The output y has no softmax. For each sequence, N is the log of the sum of exp(y - costs) over
the paths of its supervision, and D the same over those of den.fst, with y clipped to [-30, 30].
With w the supervision's weight, the objective is w (N - D). For a flat start with w other than
1, Kaldi logs N - w D.

--l2-regularize adds -w l2 y^2 / 2, which logs show after a +. The penalty outside the range is
applied on every other minibatch. The cross-entropy has N's posteriors as targets. The step is
that of nnet-train.

Each sequence of a mixed minibatch ends at its own last frame, and a mask that turns an output
frame off is an error. N is exact at any length; a flat start takes time in proportion to the
frames times the states of the transcript.

If a supervision has no path of its length, or the denominator leaves the range of floats, the
minibatch scores -10 per frame and has no gradient, with a warning. Outputs that are not finite
stop the run. So does a den.fst from another tree: one with too many pdfs, or one that allows no
path of the first eight sequences.
)";

int main(int argc, char** argv) {
  Program program(
      "Train a model with LF-MMI for one pass over some chain examples.\n"
      "Each entry of the table is one minibatch; nnet-chain-merge-egs makes those.",
      "nnet-chain-train --leaky-hmm-coefficient=0.1 1.raw den.fst ark:cegs.ark trained.raw",
      kNotes);
  return ChainTrainMain<ChainMinibatches>(program, argc, argv, "den-fst");
}
