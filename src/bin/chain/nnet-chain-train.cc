#include "bin/chain/chain-train-main.h"
#include "chain/objective/chain-minibatches.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Train a model with LF-MMI for one pass over some chain examples.\n"
      "Each entry of the table is one minibatch; nnet-chain-merge-egs makes those.",
      "nnet-chain-train --leaky-hmm-coefficient=0.1 1.raw den.fst ark:cegs.ark trained.raw");
  return ChainTrainMain<ChainMinibatches>(program, argc, argv, "den-fst");
}
