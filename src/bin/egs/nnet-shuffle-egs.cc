#include "program/program.h"
#include "train/examples/example.h"
#include "train/examples/shuffle.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy examples in a random order.",
                  "nnet-shuffle-egs --buffer-size=5000 --srand=1 ark:egs.ark ark:shuffled.ark");
  const auto& buffer_size =
      program.Option("buffer-size", 0, "Examples to hold in memory and mix; 0 holds them all");
  const auto& seed = program.Option("srand", 0, "Seed for the order");
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("egs-wspecifier");

  return program.Run(argc, argv,
                     [&] { ShuffleTable<Example>(input, output, buffer_size, Random(seed)); });
}
