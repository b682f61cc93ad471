#include "bin/compute/compute-main.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Run a model over features, and write its output for each utterance.",
                  "nnet-compute --apply-exp=true 1.raw scp:feats.scp ark,t:posteriors.txt");
  return ComputeMain(program, argc, argv);
}
