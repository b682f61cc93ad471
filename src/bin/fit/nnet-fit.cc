#include "bin/fit/input-dim.h"
#include "chain/loader/ctc-targets.h"
#include "chain/loader/flat-start-targets.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "nnet/model/raw-model.h"
#include "train/fit/fit.h"
#include "train/workers/launch.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Each pass shuffles the utterances. Pools of 32 minibatches, or of 5,000 chunks if that is more,
are sorted by length and cut into minibatches, which are shuffled. So a step's minibatch follows
from the seed and the step alone. Features with a posterior for each frame are cut into chunks,
in other places each epoch; all else stays whole. A worker holds 32 bytes for each utterance, and
for chunks up to 400 MB of what it read last.

Audio is changed anew in each pass, in this order:

- Speed and pitch, but never so far that a transcript no longer fits.
- Silence, or noise 10 to 70 dB below the clip, at both ends. Around a labelled clip it is
  trained to give all classes the same posterior.
- A room: half a second of its impulse response, from the peak.
- A noise, 5 to 25 dB below the clip. Store these and the rooms with wav-resample
  --normalize=true.
- Hiss, from white to brown, 20 to 50 dB below.
- Another microphone: a smooth coloration, perhaps a cut below 50 to 400 Hz, and perhaps one
  above 3 kHz or higher.
- The volume.

The step is that of nnet-train, but the statistics of self-repair decay by 2% in each. A dropout
schedule is a line through points proportion@progress. The first and last items sit at 0 and 1,
and a bare one between them at 0.5. CTC applies a log-softmax itself, and is logged per output
frame.

There are at least ten iterations, if there are steps enough. After each, the model is measured
without augmentation, on fixed samples of the training data and of --valid: a hundredth of an
iteration and at most 50,000 frames, but of --valid at least 10,000. The final model is the
average of as many of the last models as score best, from the later half, with batch-norm
statistics gathered anew.

Each worker takes every Nth example, and the gradients are summed in the order of the ranks.
Without natural gradient, batch-norm and dropout, any N gives the same model, within rounding.
With fewer GPUs than N, or without Open MPI, fewer workers share the same minibatches. NVIDIA
GPUs sum through NCCL; if that is missing or refuses, they warn and use MPI. Local workers talk
through /dev/shm, and their one socket is on loopback. If one dies, the others are killed, and
the error names it.

A checkpoint is written on SIGTERM, SIGINT or SIGHUP, at the interval, and after an iteration for
as long as checkpoints have cost under a second plus 1% of the run. A resumed run ends with the
bytes of an undisturbed one, given the same options, kind of device, workers and threads. One of
another seed or number of steps is refused. The folder has:

- final.raw, and N.raw for the models that may be averaged.
- state and state.STEP.RANK, the checkpoint. Renaming the first commits it.
- metrics.jsonl, with a line for the iteration "plan" and the run's sizes, one for each
  iteration, and one for "final". The keys are those of the scripts' report.jsonl, without jobs
  and monitor, and with the schedule's own learning_rate.
- lock, on which a second run waits.
)";

int main(int argc, char** argv) {
  Program program(
      "Run a whole training, from indexed features or audio to FOLDER/final.raw.\n"
      "It writes metrics and checkpoints there too, and the same command goes on from those.\n"
      "nnet-index-data makes the index.",
      "nnet-fit --epochs=2 --num-frames=8 0.raw index fitted", kNotes);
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
