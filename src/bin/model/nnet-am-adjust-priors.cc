#include "cli/program.h"
#include "matrix/matrix-codec.h"
#include "nnet/model/acoustic-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Set an acoustic model's priors from a vector of counts.\n"
      "The counts are usually the model's own posteriors, summed over some training data.",
      "nnet-am-adjust-priors 1.mdl counts.vec final.mdl");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  program.options().Ignore("prior-floor");  // Kaldi stores the priors without it too.
  const auto& input = program.Argument("model-in");
  const auto& counts_name = program.Argument("counts");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    AcousticModel model = ReadAcousticModel(input);
    const auto counts = ReadObject<DoubleVector>(counts_name);
    WithContext(counts_name, [&] { SetPriors(model, counts); });
    WriteAcousticModel(output, model, BinaryIf(binary));
  });
}
