#include "program/program.h"
#include "train/examples/example.h"
#include "train/examples/shuffle.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy a random sample of examples.",
                  "nnet-subset-egs --n=100 ark:egs.ark ark:subset.ark");
  SubsetOptions options;
  program.options().Bind("n", options.size, "Examples to keep, if there are that many");
  program.options().Bind("randomize-order", options.randomize_order,
                         "Write them in a random order, not that of the input");
  const auto& seed = program.Option("srand", 0, "Seed for the choice");
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("egs-wspecifier");

  return program.Run(argc, argv,
                     [&] { SubsetTable<Example>(input, output, options, Random(seed)); });
}
