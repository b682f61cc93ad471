#include "cli/program.h"
#include "hmm/transition-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Print the same as am-info; Kaldi's scripts use both names.",
                  "hmm-info trans.mdl");
  const auto& model = program.Argument("model");

  return program.Run(
      argc, argv, [&] { WriteText("-", DescribeTransitions(ReadObject<TransitionModel>(model))); });
}
