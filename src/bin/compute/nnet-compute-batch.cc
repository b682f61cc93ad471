#include "bin/compute/compute-main.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("As nnet-compute, which also computes several chunks at once.",
                  "nnet-compute-batch --minibatch-size=128 1.raw scp:feats.scp ark:outputs.ark");
  // Chunks of any lengths share a batch, so none is padded.
  for (const char* name :
       {"edge-minibatch-size", "partial-minibatch-factor", "ensure-exact-final-context"}) {
    program.options().Ignore(name);
  }
  return ComputeMain(program, argc, argv);
}
