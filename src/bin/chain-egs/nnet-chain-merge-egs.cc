#include "chain/examples/chain-edits.h"
#include "chain/examples/chain-merge.h"
#include "cli/program.h"
#include "examples/merge-table.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Join chain examples of equal structure into minibatches.\n"
      "Examples that fill no allowed size at the end are discarded; a range from 1 keeps them all.",
      "nnet-chain-merge-egs --minibatch-size=1:64 ark:cegs.ark ark:minibatches.ark");
  MergeOptions options{.sizes = "64"};
  options.Bind(program.options());
  const auto& multilingual = program.Option(
      "multilingual-eg", false,
      "Turn ?lang=L in a key into the output name output-L, and give it to the minibatch's key");
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("minibatches-wspecifier");

  return program.Run(argc, argv, [&] {
    using Hooks = KeyHooks<ChainExample>;
    MergeTable(input, output, options, &ChainExample::inputs,
               multilingual ? Hooks{NameOutputByLanguage, LanguageQuery} : Hooks{});
  });
}
