#include "chain/examples/chain-example.h"
#include "cli/program.h"
#include "examples/subset.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy a random sample of chain examples.",
                  "nnet-chain-subset-egs --n=100 ark:cegs.ark ark:subset.ark");
  SubsetOptions options;
  options.Bind(program.options());
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] { SubsetTable<ChainExample>(input, output, options); });
}
