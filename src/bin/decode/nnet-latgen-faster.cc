#include "bin/decode/latgen-main.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Recognise speech: search a graph, and write lattices, words and alignments.",
                  "nnet-latgen-faster --acoustic-scale=1 --lattice-beam=4 1.mdl HCLG.fst "
                  "scp:feats.scp ark:lat.ark ark,t:-");
  return LatgenMain(program, argc, argv);
}
