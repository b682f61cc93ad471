#include "cli/program.h"
#include "io/table-reader.h"
#include "io/table-writer.h"
#include "matrix/general-matrix.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Give the number of frames of features.\n"
      "A table gets one number per key; without one, the total is printed.",
      "feat-to-len scp:feats.scp ark,t:-");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.OptionalArgument("lengths-wspecifier");

  // An empty table is no error here: it has no frames.
  return program.Run(argc, argv, [&] {
    TableReader<GeneralMatrix> features(input);
    if (output) {
      TableWriter<int> lengths(*output);
      while (const auto entry = features.Next()) lengths.Write(entry->key, entry->value.rows());
      lengths.Commit();
    } else {
      int64_t total = 0;
      while (const auto entry = features.Next()) total += entry->value.rows();
      WriteText("-", fmt::format("{}\n", total));
    }
  });
}
