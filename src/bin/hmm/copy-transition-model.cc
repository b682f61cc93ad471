#include "cli/program.h"
#include "hmm/transition-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy a transition model, or take the one out of an acoustic model.",
                  "copy-transition-model 1.mdl trans.txt");
  const auto& binary = program.Option("binary", false, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& output = program.Argument("transition-model-out");

  return program.Run(argc, argv, [&] {
    WriteObject(output, ReadObject<TransitionModel>(input), BinaryIf(binary),
                Output::Mode::kDurable);
  });
}
