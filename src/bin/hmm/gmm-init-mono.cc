#include "bin/hmm/flat-start-arguments.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Make a tree whose pdfs depend on the phone alone, and its transition model.",
                  "gmm-init-mono topo 10 mono.mdl mono.tree");
  const auto& blank = program.Option(
      "blank", false, "All self-loops share one pdf, which makes a flat start with LF-MMI safe");
  const FlatStartArguments arguments(program);

  return program.Run(argc, argv, [&] { arguments.Write(blank ? BlankTree : MonophoneTree); });
}
