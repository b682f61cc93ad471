#include "cli/program.h"
#include "hmm/transition-model.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Turn the transition ids of alignments into pdfs.",
                  "ali-to-pdf 1.mdl ark:ali.ark ark,t:-");
  const auto& model_name = program.Argument("model");
  const auto& input = program.Argument("alignments-rspecifier");
  const auto& output = program.Argument("pdfs-wspecifier");

  return program.Run(argc, argv, [&] {
    const auto model = ReadObject<TransitionModel>(model_name);
    TransformTable<std::vector<int>>(input, output, [&](const std::string&, std::vector<int> ids) {
      for (int& id : ids) id = model.TransitionOf(id).pdf;
      return ids;
    });
  });
}
