#include "cli/program.h"
#include "exchange/onnx/export-onnx.h"
#include "io/output.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Write a model as ONNX, for other runtimes.\n"
      "It maps (batch, frames, dim) to what nnet-compute gives for utterances in one chunk each.",
      "nnet-export-onnx --frame-subsampling-factor=3 1.mdl model.onnx");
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
