#include "bin/decode/latgen-main.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
A pdf's score is the acoustic scale times the network's output less the log of its prior, and a
path costs its graph costs minus its scores. All beams are in these units. The network runs as in
nnet-compute. The search takes one core.

The graph is an FST of type vector or const, or the text that fstprint writes. A table of graphs
sets the order of the utterances. An empty argument leaves an output out. Lattices for chain
supervision need --word-determinize=false, which keeps every pronunciation and optional silence.

The raw lattice is pruned every 25 frames, so a long recording needs memory for its features and
its lattice, and not for its search. --max-mem warns when it narrows the beam, and always keeps
the best path. Kaldi's --hash-ratio, --prune-interval, --memory-pool-* and --minimize have no
effect.
)";

int main(int argc, char** argv) {
  Program program("Recognise speech: search a graph, and write lattices, words and alignments.",
                  "nnet-latgen-faster --acoustic-scale=1 --lattice-beam=4 1.mdl HCLG.fst "
                  "scp:feats.scp ark:lat.ark ark,t:-",
                  kNotes);
  return LatgenMain(program, argc, argv);
}
