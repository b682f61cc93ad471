#include "bin/decode/latgen-main.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("As nnet-latgen-faster, which also searches several utterances at once.",
                  "nnet-latgen-faster-parallel --num-threads=2 --acoustic-scale=1 --lattice-beam=4 "
                  "1.mdl HCLG.fst scp:feats.scp ark:lat.ark");
  program.options().Ignore("num-threads-total");
  return LatgenMain(program, argc, argv);
}
