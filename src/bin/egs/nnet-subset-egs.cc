#include "cli/program.h"
#include "examples/example.h"
#include "examples/subset.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy a random sample of examples.",
                  "nnet-subset-egs --n=100 ark:egs.ark ark:subset.ark");
  SubsetOptions options;
  options.Bind(program.options());
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] { SubsetTable<Example>(input, output, options); });
}
