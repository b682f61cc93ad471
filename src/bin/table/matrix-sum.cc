#include "cli/program.h"
#include "matrix/matrix.h"
#include "matrix/sum.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Terms of different sizes are an error. A key that a later table lacks counts as zero, with a
warning. Unlike in Kaldi, the options apply to every form of the sum. All this holds for
vector-sum too.
)";

int main(int argc, char** argv) {
  Program program(
      "Add matrices.\n"
      "Tables are added key by key into a table; one table, or several files, into a file.",
      "matrix-sum --scale2=-1 ark:feats.ark scp:feats.scp ark,t:-", kNotes);
  SumOptions options;
  options.Bind(program.options());
  program.options().Bind("scale1", options.first_scale, "Multiply the first input by this");
  program.options().Bind("scale2", options.second_scale, "Multiply the second input by this");
  const auto& inputs = program.Arguments("matrices-rspecifier|file-in");
  const auto& output = program.Argument("sums-wspecifier|file-out");

  return program.Run(argc, argv, [&] { SumObjects<Matrix>(inputs, output, options); });
}
