#include "bin/rescore/rescore-table.h"
#include "cli/program.h"
#include "lang/const-arpa.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Add the costs of a G.carpa to those of lattices, with exact back-off.",
                  "lattice-lmrescore-const-arpa ark:lat.ark G.carpa ark:rescored.ark");
  const auto& scale = program.Option("lm-scale", 1.0F, kLmScaleHelp);
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& model_name = program.Argument("const-arpa");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    ConstArpa model(model_name);
    RescoreTable(input, output, model, scale);
  });
}
