#include "bin/compute/compute-main.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
It computes the node output from the node input, with batch-norm and dropout in test mode. The
priors are subtracted first; then come the scale and exp.

No state is carried from one chunk to the next. A recurrent network warms up on the extra
context; use the values that it was trained with. Where chunks cannot change the result, they
have about 1,000 frames, whatever the options say. A network with global pooling or whole
sequences gets each utterance whole; one whose output exists at t = 0 alone gives one row. Masked
frames give rows of zeros.

A chunk gets one i-vector, at t = 0. Of online ones it is that at the middle of the chunk, and
the last row also serves 50 frames after it.

A batch has up to 2,048 frames with their context, 8,192 for a recurrent network, and 16,384 on a
GPU. Batches follow from the lengths alone, so a run repeats exactly; another size changes
results by rounding. Memory holds the model, one utterance's features, and a batch for each
thread. Outputs keep their order, and lag the input by at most those batches and a buffer. With
`ark,f:-` each utterance is answered before the next is read.
)";

int main(int argc, char** argv) {
  Program program("Run a model over features, and write its output for each utterance.",
                  "nnet-compute --apply-exp=true 1.raw scp:feats.scp ark,t:posteriors.txt", kNotes);
  return ComputeMain(program, argc, argv);
}
