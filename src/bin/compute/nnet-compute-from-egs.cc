#include "base/random.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"
#include "nnet/model/raw-model.h"
#include "train/minibatch.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Run a model over examples, and write one matrix for each.\n"
      "Batch-norm and dropout stay in the mode that the model has.",
      "nnet-compute-from-egs --apply-exp=true 1.raw ark:egs.ark ark:outputs.ark");
  const auto& output_name = program.Option("output-name", "output", "The output node to compute");
  const auto& apply_exp = program.Option("apply-exp", false, "Take exp of the output");
  const auto& srand = program.Option("srand", 0, "The seed of dropout");
  program.options().Ignore("binary");
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& model = program.Argument("model");
  const auto& examples = program.Argument("examples-rspecifier");
  const auto& outputs = program.Argument("outputs-wspecifier");

  return program.Run(argc, argv, [&] {
    RunOnDevice(compute, [&](Device device) {
      const DeviceNetwork network(device, ReadModel(model));
      Computer computer(network);
      TransformTable<Example, Matrix>(
          examples, outputs, [&](const std::string& key, Example& example) {
            const Minibatch minibatch = MakeMinibatch(network.network(), std::move(example));
            const int number = OutputNumber(minibatch, output_name);
            RunForward(computer, minibatch, {.seed = DeriveSeed(srand, key)});
            const CuSubMatrix values = computer.Output(number).values;
            if (apply_exp) device.backend.Run(op::Map{Functor::kExp, values, {values}});
            return computer.DownloadOutput(number);
          });
    });
  });
}
