#include "bin/hmm/flat-start-arguments.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The model has dummy Gaussians of the given dimension, so Kaldi's --train-feats and
--perturb-factor are missing.
)";

int main(int argc, char** argv) {
  Program program("Make a tree whose pdfs depend on the phone alone, and its transition model.",
                  "gmm-init-mono topo 10 mono.mdl mono.tree", kNotes);
  const auto& blank = program.Option(
      "blank", false, "All self-loops share one pdf, which makes a flat start with LF-MMI safe");
  const FlatStartArguments arguments(program);

  return program.Run(argc, argv, [&] { arguments.Write(blank ? BlankTree : MonophoneTree); });
}
