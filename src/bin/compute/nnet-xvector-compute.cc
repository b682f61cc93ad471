#include "base/text.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "io/table-writer.h"
#include "matrix/matrix-codec.h"
#include "nnet/inference/xvector-computer.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

// Kaldi's program takes these, and they do not change its result.
constexpr std::string_view kWithoutEffect =
    "acoustic-scale cache-capacity cached-compiler-in cached-compiler-out extra-left-context "
    "extra-left-context-initial extra-right-context extra-right-context-final "
    "frame-subsampling-factor frames-per-chunk srand use-shortcut";

constexpr std::string_view kNotes = R"(
The frames are supplied from t = 0 on, with no context around them, and the output is taken at t
= 0. Chunks are averaged by length. An utterance that is still too short for the network is
skipped. It computes on the CPU, unless --use-gpu or --device says otherwise.
)";

int main(int argc, char** argv) {
  Program program(
      "Write one vector for each utterance, from a model that pools over time.\n"
      "To get an inner layer, add a config that makes it the output.",
      "nnet-xvector-compute --min-chunk-size=25 xvector.raw scp:feats.scp ark,t:xvectors.txt",
      kNotes);
  XvectorOptions options;
  options.Bind(program.options());
  for (const std::string_view name : Words(kWithoutEffect))
    program.options().Ignore(std::string(name));
  ComputeOptions compute{.device = {.prefers_gpu = false}};  // Recipes run dozens at once.
  compute.Bind(program.options());
  const auto& model = program.Argument("model");
  const auto& features = program.Argument("features-rspecifier");
  const auto& outputs = program.Argument("vectors-wspecifier");

  return program.Run(argc, argv, [&] {
    options.Validate();
    options.batch.reads_ahead = !WriteSpecifier::Parse(outputs).flush;
    RunOnDevice(compute, [&](Device device) {
      Network network = ReadModel(model);
      XvectorComputer computer =
          WithContext(model, [&] { return XvectorComputer(device, std::move(network), options); });
      TableWriter<Vector> writer(outputs);
      computer.Compute(features, [&](const std::string& key, const Vector& vector) {
        writer.Write(key, vector);
      });
      writer.Commit();
    });
  });
}
