#include "cli/program.h"
#include "examples/merge-table.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
It joins examples that have the same names, indexes and dimensions. A minibatch is written as
soon as it has the largest allowed size, with the key merged-SERIAL-SIZE. At the end, the rest
goes into the largest sizes that it can fill, and a warning counts what is discarded.
100=128/200=1:64 allows 128 for examples of about 100 rows, and 1 to 64 for those of about 200.

--mixed-lengths collects 32 minibatches' worth and sorts them by length; the log gives the
percentage of padding. A minibatch lists only real rows, so Kaldi can train on it too. Masks are
merged with their rows.

As in Kaldi, --measure-output-frames, --discard-partial-minibatches and --multilingual-eg have no
effect.
)";

int main(int argc, char** argv) {
  Program program(
      "Join examples of equal structure into minibatches.\n"
      "Examples that fill no allowed size at the end are discarded; a range from 1 keeps them all.",
      "nnet-merge-egs --minibatch-size=1:64 ark:egs.ark ark:minibatches.ark", kNotes);
  MergeOptions options{.sizes = "256"};
  options.Bind(program.options());
  program.options().Ignore("multilingual-eg");  // As Kaldi's program does.
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("minibatches-wspecifier");

  return program.Run(argc, argv, [&] { MergeTable(input, output, options, &Example::ios); });
}
