#include "cli/program.h"
#include "io/output.h"
#include "io/specifier.h"
#include "io/tally.h"
#include "matrix/general-matrix.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Give the number of columns of features.\n"
      "A file gets that of the first matrix; a table gets one number per key.",
      "feat-to-dim scp:feats.scp -");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("dim-out|dims-wspecifier");

  return program.Run(argc, argv, [&] {
    if (IsTableSpecifier(output)) {
      TransformTable<GeneralMatrix, int>(
          input, output, [](const std::string&, const GeneralMatrix& m) { return m.cols(); });
      return;
    }
    TableReader<GeneralMatrix> features(input);
    const auto first = features.Next();
    if (!first) throw NothingDoneError("{}: the table is empty", features.name());
    features.Close();
    WriteText(output, fmt::format("{}\n", first->value.cols()));
  });
}
