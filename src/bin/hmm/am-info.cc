#include "cli/program.h"
#include "hmm/transition-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Print the numbers of phones, pdfs and transitions of an acoustic model.",
                  "am-info 1.mdl");
  const auto& model = program.Argument("model");

  return program.Run(
      argc, argv, [&] { WriteText("-", DescribeTransitions(ReadObject<TransitionModel>(model))); });
}
