#include "cli/program.h"
#include "io/tally.h"
#include "matrix/posterior.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Turn one label per frame into posteriors, each with weight 1.",
                  "ali-to-post ark:ali.ark ark,t:-");
  const auto& input = program.Argument("alignments-rspecifier");
  const auto& output = program.Argument("posteriors-wspecifier");

  return program.Run(argc, argv, [&] {
    TransformTable<std::vector<int>, Posterior>(
        input, output, [](const std::string&, const std::vector<int>& ids) {
          return Posterior::FromAlignment(ids);
        });
  });
}
