#include "chain/examples/chain-example.h"
#include "cli/program.h"
#include "examples/shuffle.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Copy chain examples in a random order.",
      "nnet-chain-shuffle-egs --buffer-size=5000 --srand=1 ark:cegs.ark ark:shuffled.ark");
  ShuffleOptions options;
  options.Bind(program.options());
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] { ShuffleTable<ChainExample>(input, output, options); });
}
