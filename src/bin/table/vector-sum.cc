#include "cli/program.h"
#include "matrix/matrix.h"
#include "matrix/sum.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Add vectors.\n"
      "Tables are added key by key into a table; one table, or several files, into a file.",
      "vector-sum --binary=false ark:vectors.ark -");
  SumOptions options;
  options.Bind(program.options());
  const auto& inputs = program.Arguments("vectors-rspecifier|file-in");
  const auto& output = program.Argument("sums-wspecifier|file-out");

  return program.Run(argc, argv, [&] { SumObjects<Vector>(inputs, output, options); });
}
