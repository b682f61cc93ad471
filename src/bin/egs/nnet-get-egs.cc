#include "cli/program.h"
#include "examples/make-examples.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
An example has the key UTTERANCE-FIRSTFRAME. An utterance may use the principal size, and two
chunks of the others. Sizes are chosen to fit, where a frame left out counts twice as much as a
frame used twice. What remains is spread as small overlaps or gaps. Where k chunks overlap, each
has the labels with the weight 1 / k. The cuts depend only on --srand and the key, so they do not
change when the data is split into jobs, and a new seed moves the gaps.

Context beyond the utterance repeats its first and last frame. With a subsampling factor f, the
targets have a row for f frames, the output has t = 0, f, 2f and so on, and sizes are rounded up
to multiples of f. Kaldi misplaces the labels in this case, so the results differ.

--online-ivectors adds the input ivector, with the row at a random frame of the chunk or its
context. With a mask, chunks run from the first frame that is on to the last. Features that are
compressed already are cut without a second loss, unless a piece has fewer than 8 rows.

An utterance is skipped, with a warning, if it is shorter than every size, has a NaN or an
infinity, or has no targets. Labels that are missing within the tolerance are empty. The log
counts the frames in gaps and in skipped utterances.
)";

int main(int argc, char** argv) {
  Program program(
      "Cut features and their labels into training examples.\n"
      "The labels are posteriors, one list per output frame; ali-to-post makes them.",
      "nnet-get-egs --num-pdfs=10 --num-frames=8 --left-context=2 --right-context=2 "
      "scp:feats.scp ark:post.ark ark:chunks.ark",
      kNotes);
  const auto& classes = program.Option("num-pdfs", -1, "Number of classes; required");
  MakeOptions options;
  options.Bind(program.options());
  const auto& features = program.Argument("features-rspecifier");
  const auto& labels = program.Argument("posteriors-rspecifier");
  const auto& examples = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    MakeLabelledExamples({features, labels, examples}, classes, options);
  });
}
