#include "cli/program.h"
#include "io/output.h"
#include "nnet/xconfig/type-help.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Describe the types of component or of xconfig layer, with their options.",
                  "nnet-types tdnnf-layer");
  const auto& subject = program.Argument("components|layers|type");

  return program.Run(argc, argv, [&] { WriteText("-", TypeHelp(subject)); });
}
