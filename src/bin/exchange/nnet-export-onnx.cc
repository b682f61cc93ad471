#include "cli/program.h"
#include "exchange/onnx/export-onnx.h"
#include "io/output.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The input is named input, (batch, frames, dim), for utterances of one length; and ivector,
(batch, dim), if the network has that. An output is (batch, ceil(frames / factor), dim), or
(batch, 1, dim) after global pooling. All outputs get the context of the one that needs most. The
metadata has left_context, right_context, extra_left_context, extra_right_context,
frame_subsampling_factor and pad_input, and with --xvector min_chunk_size.

The file uses the standard operators of set 13, named after their nodes, and holds at most 2 GiB.
A recurrence is a Scan, whose state does not pass from one call to the next. Self-attention takes
memory in the square of the length. An utterance that is too short gives rows of NaN. These are
refused, with the name of the node:

- DistributeComponent, and descriptors that change the index x.
- A loop that reads both earlier and later frames, or that passes through Round, Switch,
  ReplaceIndex or pooling. A bidirectional LSTM is two loops, and is fine.
- Batch-norm within a CompositeComponent, unless it is in test mode.
- Inputs other than input and ivector, and outputs that nnet-compute could not compute either.
- From samples: --use-energy, --htk-compat, features that are not logs of powers, and any mean
  but a centred one.
)";

int main(int argc, char** argv) {
  Program program(
      "Write a model as ONNX, for other runtimes.\n"
      "It maps (batch, frames, dim) to what nnet-compute gives for utterances in one chunk each.",
      "nnet-export-onnx --frame-subsampling-factor=3 1.mdl model.onnx", kNotes);
  exporting::ExportOptions options;
  options.Bind(program.options());
  const auto& use_priors =
      program.Option("use-priors", false, "Subtract the log priors of an acoustic model");
  const auto& model = program.Argument("model");
  const auto& output = program.Argument("onnx-out");

  return program.Run(argc, argv, [&] {
    options.Validate();
    std::optional<AcousticModel> acoustic;
    if (use_priors) acoustic = ReadAcousticModel(model);
    Network network = acoustic ? std::move(acoustic->network) : ReadModel(model);
    const Vector priors = acoustic ? acoustic->priors : Vector();
    WriteText(output, WithContext(model, [&] {
                return exporting::ExportOnnx(std::move(network), priors, options);
              }));
  });
}
