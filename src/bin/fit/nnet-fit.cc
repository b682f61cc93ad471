#include "bin/fit/input-dim.h"
#include "chain/loader/ctc-targets.h"
#include "chain/loader/flat-start-targets.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "nnet/model/raw-model.h"
#include "train/fit/fit.h"
#include "train/workers/launch.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Run a whole training, from indexed features or audio to FOLDER/final.raw.\n"
      "It writes metrics and checkpoints there too, and the same command goes on from those.\n"
      "nnet-index-data makes the index.",
      "nnet-fit --epochs=2 --num-frames=8 0.raw index fitted");
  const auto& valid_index = program.Option("valid", "", "An index of held-out utterances");
  const auto& chain_folder =
      program.Option("chain", "", "For flat-start LF-MMI: the folder that the index was made with");
  const auto& ctc = program.Option("ctc", false, "Train with CTC, for which the index was made");
  LaunchOptions launch;
  launch.Bind(program.options());
  FitOptions options{.companion_suffix = std::string(kCrossEntropySuffix)};
  options.Bind(program.options());
  InputOptions input;
  input.Bind(program.options());
  input.BindVariation(program.options());
  ChainOptions chain;
  chain.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& model = program.Argument("model-in");
  const auto& train_index = program.Argument("index");
  const auto& folder = program.Argument("folder");

  const auto fit = [&](Device device, Collective* hosts) {
    Network initial = ReadModel(model);
    const Network network = WithoutParameters(initial);
    if (ctc || !chain_folder.empty()) input.chunk_sizes = "-1";
    const auto inputs = MakeInputs(input, WithContext(model, [&] { return InputDim(network); }));
    Require(TakesIvectors(network) != input.ivector_folder.empty(),
            R"({}: a network has the input "ivector" exactly if --ivector-dir is given)", model);
    const auto targets = WithDistillation(
        ctc ? MakeCtcTargets(device.backend, network, input.subsampling)
        : chain_folder.empty()
            ? MakeLabelTargets(network, input)
            : MakeFlatStartTargets(device.backend, network, chain_folder, input.subsampling, chain),
        network, input);
    const Dataset train(train_index, *inputs, *targets);
    std::optional<Dataset> valid;
    if (!valid_index.empty()) valid.emplace(valid_index, *inputs, *targets);
    Fit(device, hosts, std::move(initial), {train, valid ? &*valid : nullptr}, folder, options);
  };

  int workers_status = 0;
  const int status = program.Run(argc, argv, [&] {
    options.Validate();
    Require(!ctc || chain_folder.empty(), "give --ctc or --chain, not both");
    workers_status = RunAsWorkers(
        launch, std::span(argv, argc), [&] { return CountGpus(compute.device); },
        [&](Collective* hosts) {
          if (hosts != nullptr && hosts->rank() > 0) compute.profile = {};
          RunOnDevice(compute, [&](Device device) { fit(device, hosts); });
        });
  });
  return status != 0 ? status : workers_status;
}
