#include "chain/examples/chain-merge.h"
#include "program/program.h"
#include "train/examples/merge-table.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Join chain examples of equal structure into minibatches.\n"
      "Examples that fill no allowed size at the end are discarded; a range from 1 keeps them all.",
      "nnet-chain-merge-egs --minibatch-size=1:64 ark:cegs.ark ark:minibatches.ark");
  MergeOptions options{.sizes = "64"};
  options.Bind(program.options());
  const auto& multilingual = program.Option(
      "multilingual-eg", false, "Add ?lang=L to the key of a minibatch whose output is output-L");
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("minibatches-wspecifier");

  return program.Run(argc, argv, [&] {
    const auto language = [&](const ChainExample& minibatch) {
      const std::string& name = minibatch.outputs.front().name;
      return multilingual ? "?lang=" + name.substr(name.find('-') + 1) : "";
    };
    MergeTable<ChainExample>(input, output, options, &ChainExample::inputs, language);
  });
}
