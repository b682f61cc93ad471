#include "bin/fit/input-dim.h"
#include "chain/loader/ctc-targets.h"
#include "chain/loader/flat-start-targets.h"
#include "cli/program.h"
#include "nnet/model/raw-model.h"
#include "train/loader/make-index.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Give it and nnet-fit the same config of features, --chain or --ctc, and subsampling factor. Audio
must be as wav-resample writes it, at the features' rate. In the scp file a clip may be a range
of samples, as in audio.ark:12[0:47999].
)";

int main(int argc, char** argv) {
  Program program(
      "Check the utterances of a training, and index those that nnet-fit can use.\n"
      "The targets are posteriors: one for each output frame of features, or one for a whole\n"
      "utterance. With --chain they are training graphs, and with --ctc vectors of labels.\n"
      "They are stored in INDEX.ark. "
      "Indexes of one folder can be joined with cat.",
      "nnet-index-data 0.raw feats.scp ark:post.ark index", kNotes);
  const auto& chain = program.Option(
      "chain", "", "For flat-start LF-MMI: a folder with den.fst, normalization.fst and 0.mdl");
  const auto& ctc = program.Option("ctc", false, "The targets are for CTC");
  const auto& blank = program.Option("ctc-blank", 0, "The output that is its blank");
  InputOptions input;
  input.Bind(program.options());
  const auto& model = program.Argument("model");
  const auto& script = program.Argument("input-scp");
  const auto& table = program.Argument("targets-rspecifier");
  const auto& index = program.Argument("index-out");

  return program.Run(argc, argv, [&] {
    const Network network = ReadModel(model);
    const auto inputs = MakeInputs(input, WithContext(model, [&] { return InputDim(network); }));
    Require(!ctc || chain.empty(), "give --ctc or --chain, not both");
    const auto targets = ctc             ? MakeCtcIndexer(network, blank, input.subsampling, table)
                         : chain.empty() ? MakeLabelIndexer(network, input, table)
                                         : MakeFlatStartIndexer(chain, input.subsampling, table);
    MakeIndex(script, *inputs, *targets, index);
  });
}
