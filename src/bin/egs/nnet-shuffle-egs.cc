#include "cli/program.h"
#include "examples/example.h"
#include "examples/shuffle.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy examples in a random order.",
                  "nnet-shuffle-egs --buffer-size=5000 --srand=1 ark:egs.ark ark:shuffled.ark");
  ShuffleOptions options;
  options.Bind(program.options());
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] { ShuffleTable<Example>(input, output, options); });
}
