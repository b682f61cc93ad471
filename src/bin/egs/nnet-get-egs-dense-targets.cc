#include "cli/program.h"
#include "examples/make-examples.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
It cuts as nnet-get-egs does. Chunks that overlap get no weights, and targets that are a little
short repeat their last row.
)";

int main(int argc, char** argv) {
  Program program(
      "Cut features and real-valued targets into training examples.\n"
      "The targets are matrices with one row per output frame, as for a quadratic objective.",
      "nnet-get-egs-dense-targets --num-frames=8 --left-context=2 --right-context=2 "
      "scp:feats.scp ark:targets.ark ark:chunks.ark",
      kNotes);
  const auto& dim =
      program.Option("num-targets", -1, "If not negative, the columns that targets must have");
  MakeOptions options;
  options.Bind(program.options());
  const auto& features = program.Argument("features-rspecifier");
  const auto& targets = program.Argument("targets-rspecifier");
  const auto& examples = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    MakeDenseExamples({features, targets, examples}, dim < 0 ? std::nullopt : std::optional(dim),
                      options);
  });
}
