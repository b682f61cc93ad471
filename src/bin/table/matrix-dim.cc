#include "cli/program.h"
#include "io/tally.h"
#include "matrix/general-matrix.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Print the rows and columns of matrices.\n"
      "The fields are separated by tabs; for a table, the key comes first.",
      "matrix-dim ark:feats.ark");
  const auto& input = program.Argument("matrices-rspecifier|file-in");

  return program.Run(argc, argv, [&] {
    const auto size = [](const GeneralMatrix& matrix) {
      return fmt::format("{}\t{}\n", matrix.rows(), matrix.cols());
    };
    Output output("-");
    if (IsTableSpecifier(input)) {
      TableReader<GeneralMatrix> table(input);
      ForEachEntry(table, [&](const std::string& key, const GeneralMatrix& matrix) {
        output.Write(key + '\t' + size(matrix));
      });
    } else {
      output.Write(size(ReadObject<GeneralMatrix>(input)));
    }
    output.Commit();
  });
}
