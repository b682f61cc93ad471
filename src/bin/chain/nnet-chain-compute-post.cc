#include "chain/objective/chain-objective.h"
#include "chain/objective/denominator-posteriors.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "fst/wfst-codec.h"
#include "io/table-writer.h"
#include "matrix/collect.h"
#include "matrix/matrix-codec.h"
#include "nnet/inference/frame-computer.h"
#include "nnet/model/raw-model.h"
#include "train/minibatch.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Write the posteriors of a chain model's pdfs, in its denominator graph, for each utterance.",
      "nnet-chain-compute-post --frame-subsampling-factor=3 1.raw den.fst scp:feats.scp ark,t:-");
  ChainOptions chain{.leak = 0.1F};
  program.options().Bind("leaky-hmm-coefficient", chain.leak,
                         "The chance per frame of a jump to any state; less is more confident");
  const auto& transform =
      program.Option("transform-mat", "", "A matrix from pdfs (columns) to, say, phones (rows)");
  FrameOptions frames;
  frames.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& model = program.Argument("model");
  const auto& graph_name = program.Argument("den-fst");
  const auto& features = program.Argument("features-rspecifier");
  const auto& output = program.Argument("posteriors-wspecifier");

  return program.Run(argc, argv, [&] {
    chain.Validate();
    frames.Validate();
    Require(!frames.apply_exp, "--apply-exp cannot be used: the graph needs log-likelihoods");
    frames.batch.reads_ahead = !WriteSpecifier::Parse(output).flush;
    RunOnDevice(compute, [&](Device device) {
      Network network = ReadModel(model);
      const int pdfs = WithContext(model, [&] { return OutputDim(network, "output"); });
      const auto graph = ReadObject<Wfst>(graph_name);
      DenominatorPosteriors posteriors = WithContext(graph_name, [&] {
        return DenominatorPosteriors(device.backend, graph, pdfs, chain.leak);
      });
      if (!transform.empty()) {
        const auto matrix = ReadObject<Matrix>(transform);
        WithContext(transform, [&] { posteriors.MapBy(matrix); });
      }
      FrameComputer computer =
          WithContext(model, [&] { return FrameComputer(device, std::move(network), {}, frames); });
      TableWriter<Matrix> writer(output);
      computer.Compute(UtteranceSource::Of(features),
                       [&](const std::string& key, const StreamedMatrix& rows) {
                         writer.Write(key, posteriors.Of(Collect(rows)));
                       });
      writer.Commit();
    });
  });
}
