#include "chain/examples/chain-edits.h"
#include "chain/examples/chain-merge.h"
#include "cli/program.h"
#include "examples/merge-table.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Examples of one minibatch have the same length and weight. With --mixed-lengths they need not: it
then has a supervision for each length and weight, longest first, under the same name. Only
Jebena can train on those.
)";

int main(int argc, char** argv) {
  Program program(
      "Join chain examples of equal structure into minibatches.\n"
      "Examples that fill no allowed size at the end are discarded; a range from 1 keeps them all.",
      "nnet-chain-merge-egs --minibatch-size=1:64 ark:cegs.ark ark:minibatches.ark", kNotes);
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
