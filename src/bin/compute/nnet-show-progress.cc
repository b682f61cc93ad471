#include "base/log.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "nnet/model/model-info.h"
#include "nnet/model/raw-model.h"
#include "train/progress.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
A component's step is given alone, and relative to its old parameters. Its part of the change in
the objective per frame is its step times the gradient. Models of different sizes give a warning
and no figures.
)";

int main(int argc, char** argv) {
  Program program(
      "Log how far each component has moved from one model to the next.\n"
      "With examples, also log its part of the change in their objective.",
      "nnet-show-progress 1.raw 2.raw ark:egs.ark", kNotes);
  const auto& segments =
      program.Option("num-segments", 1, "Points along the way at which to take the gradient");
  for (const char* name : {"compute-accuracy", "compute-per-dim-accuracy"})
    program.options().Ignore(name);
  std::optional<int> limit;
  for (const char* name : {"min-deriv-time", "max-deriv-time", "max-deriv-time-relative"}) {
    program.options().Bind(fmt::format("optimization.{}", name), limit, "Refused with examples");
  }
  ComputeOptions compute{.device = {.prefers_gpu = false}};  // It runs beside the jobs that train.
  compute.Bind(program.options());
  const auto& old_model = program.Argument("old-model");
  const auto& new_model = program.Argument("new-model");
  const auto& examples = program.OptionalArgument("examples-rspecifier");

  return program.Run(argc, argv, [&] {
    Require(segments > 0, "--num-segments must be positive, found {}", segments);
    Require(!examples || !limit, "the gradient on the examples cannot be limited in time");
    Network before = ReadModel(old_model);
    Network after = ReadModel(new_model);
    // Not an error: scripts also run this across a step that adds a layer.
    if (ParameterCount(before) != ParameterCount(after)) {
      return Warn("{} has {} parameters and {} has {}, so there is no progress to show", old_model,
                  ParameterCount(before), new_model, ParameterCount(after));
    }
    const Progress progress =
        WithContext(new_model, [&] { return Progress(std::move(before), std::move(after)); });
    if (examples) {
      RunOnDevice(compute, [&](Device device) {
        progress.LogObjectiveChanges(device, *examples, segments);
      });
    }
    progress.LogParameterChanges();
  });
}
