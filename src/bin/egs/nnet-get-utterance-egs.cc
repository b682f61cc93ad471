#include "cli/program.h"
#include "examples/utterance-examples.h"
#include "text/words.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Each line of utt2label has a key and a label. An utterance without one is skipped, with a
warning.
)";

int main(int argc, char** argv) {
  Program program(
      "Make one example of each whole utterance, with its label at t = 0.\n"
      "nnet-merge-egs --mixed-lengths=true joins them into minibatches.",
      "nnet-get-utterance-egs --num-classes=10 scp:feats.scp utt2label ark:utterances.ark", kNotes);
  UtteranceOptions options;
  options.Bind(program.options());
  const auto& features = program.Argument("features-rspecifier");
  const auto& labels = program.Argument("utt2label");
  const auto& examples = program.Argument("egs-wspecifier");

  return program.Run(
      argc, argv, [&] { MakeUtteranceExamples(features, labels, examples, options, TidyWords); });
}
