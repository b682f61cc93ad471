#include "chain/examples/chain-example.h"
#include "chain/prepare/normalizer.h"
#include "cli/program.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Add the costs of normalization.fst to chain examples that were made without it.\n"
      "An example none of whose paths it has is dropped, with a warning.",
      "nnet-chain-normalize-egs normalization.fst ark:cegs.ark ark:normalized.ark");
  float scale = 1;
  BindNormalizationScale(program.options(), scale);
  const auto& normalization = program.Argument("normalization-fst");
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    SupervisionNormalizer normalizer(normalization, scale);
    TransformTable<ChainExample>(input, output, [&](const std::string&, ChainExample& example) {
      for (ChainOutput& part : example.outputs) normalizer.Apply(part.supervision);
      return std::move(example);
    });
  });
}
