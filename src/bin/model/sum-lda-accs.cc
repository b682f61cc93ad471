#include "cli/program.h"
#include "train/lda/lda-stats.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Add up statistics from nnet-acc-lda-stats.\nThe output comes first.",
                  "sum-lda-accs lda.stats 1.stats 2.stats");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& output = program.Argument("stats-out");
  const auto& inputs = program.Arguments("stats-in");

  return program.Run(argc, argv,
                     [&] { WriteObject(output, SumLdaStats(inputs), BinaryIf(binary)); });
}
