// Times the training of a TDNN-F, with no files in the way. The network of train_speed_torch.py has
// the same shapes.
#include <fmt/format.h>

#include <chrono>

#include "chain/objective/chain-minibatches.h"
#include "cli/program.h"
#include "cudamatrix/device/device.h"
#include "speed/chain-workload.h"
#include "train/trainer.h"

namespace jebena {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The same number of steps go first, untimed: natural gradient starts eagerly, and graphs settle.
// The steps go through `minibatches` in turn.
double SecondsPerStep(Device device, const Network& network, std::span<Minibatch> minibatches,
                      int steps) {
  Trainer trainer(device, network, {});
  const auto run = [&](int first) {
    const Clock::time_point start = Clock::now();
    for (int i = first; i < first + steps; ++i) trainer.Train(minibatches[i % minibatches.size()]);
    device.backend.Synchronize();
    return SecondsSince(start);
  };
  run(0);
  return run(steps) / steps;
}

void PrintSpeed(std::string_view label, double frames, double seconds) {
  fmt::print("Jebena   {:22}{:10.0f} frames/s\n", label, frames / seconds);
}

// Every minibatch has other lengths, from half of the shape's up.
void PrintMixedSpeed(Backend& backend, const Shape& shape, int steps) {
  const std::vector<Map> maps = Maps(shape);
  const Network network = NetworkFrom(TdnnfConfig(maps, ""));
  Random random(1);
  std::vector<Minibatch> minibatches;
  double timed_frames = 0;
  for (int step = 0; step < 2 * steps; ++step) {
    std::vector<int> lengths(shape.sequences);
    for (int& length : lengths) {
      length = random.Integer(CeilDivide(shape.frames, 2), shape.frames);
      if (step >= steps) timed_frames += length;
    }
    minibatches.push_back(MakeMinibatch(network, MakeWorkload(shape, maps, lengths).example));
  }
  PrintSpeed("mixed lengths", timed_frames / steps,
             SecondsPerStep({backend}, network, minibatches, steps));
}

// Settled steps, and before them a whole job, from opening the device to having the model back.
void PrintChainSpeeds(const DeviceOptions& device, const Shape& shape, int steps) {
  const std::vector<Map> maps = Maps(shape);
  const Network network = NetworkFrom(TdnnfConfig(maps, ""));
  const Wfst graph = RandomDenominator(shape.outputs);
  const ChainExample example = WithChainOutput(shape, MakeWorkload(shape, maps).example, graph);
  const double frames = shape.sequences * shape.frames;

  const Clock::time_point start = Clock::now();
  const std::unique_ptr<Backend> backend = OpenDevice(device).backend;
  ChainMinibatches maker(*backend, shape.outputs, graph, "the denominator", {});
  Minibatch minibatch = maker.Make(network, example);
  Trainer trainer({*backend}, network, {});
  for (int step = 0; step < steps; ++step) trainer.Train(minibatch);
  const Network trained = trainer.Snapshot();
  PrintSpeed("LF-MMI, a whole job", frames * steps, SecondsSince(start));
  PrintSpeed("LF-MMI", frames, SecondsPerStep({*backend}, trained, {&minibatch, 1}, steps));
}

void PrintSpeeds(Backend& backend, const Shape& shape, int steps) {
  const std::vector<Map> maps = Maps(shape);
  const Workload work = MakeWorkload(shape, maps);
  for (const auto& [method, options] :
       {std::pair("SGD", "use-natural-gradient=false"), {"natural gradient", ""}}) {
    const Network network = NetworkFrom(TdnnfConfig(maps, options));
    for (const auto& [name, precision] : {std::pair("f32", Precision::kFloat),
                                          {"tf32", Precision::kTf32},
                                          {"bf16", Precision::kBfloat16}}) {
      const std::string label = fmt::format("Jebena   {:17}{:5}", method, name);
      if (!backend.Offers(precision)) {
        fmt::print("{} not on this device\n", label);
        continue;
      }
      Minibatch minibatch = MakeMinibatch(network, work.example);
      const double seconds = SecondsPerStep({backend, precision}, network, {&minibatch, 1}, steps);
      fmt::print("{}{:10.0f} frames/s {:9.4g} TFLOP/s\n", label,
                 shape.sequences * shape.frames / seconds, work.flops / seconds / 1e12);
    }
  }
}

}  // namespace
}  // namespace jebena

int main(int argc, char** argv) {
  jebena::Program program("Time the training of a TDNN-F.", "train-speed --device=cuda");
  jebena::Shape shape;
  program.options().Bind("dim", shape.dim, "The width of a layer");
  program.options().Bind("bottleneck", shape.bottleneck, "The width between its two factors");
  program.options().Bind("layers", shape.layers, "All but the first are factorised");
  program.options().Bind("outputs", shape.outputs, "The number of classes");
  program.options().Bind("minibatch-size", shape.sequences, "Chunks per minibatch");
  program.options().Bind("frames", shape.frames, "Frames per chunk; every third has a label");
  const auto& steps = program.Option("steps", 24, "Minibatches to time");
  const auto& workload = program.Option<std::string>(
      "workload", "fixed", "fixed, in each precision; mixed lengths; or chain, for LF-MMI");
  jebena::DeviceOptions device;
  device.Bind(program.options());

  return program.Run(argc, argv, [&] {
    jebena::Require(std::min({shape.layers, shape.sequences, shape.frames, steps}) > 0,
                    "--layers, --minibatch-size, --frames and --steps must be positive");
    if (workload == "chain") return jebena::PrintChainSpeeds(device, shape, steps);
    if (workload == "mixed")
      return jebena::PrintMixedSpeed(*OpenDevice(device).backend, shape, steps);
    jebena::Require(workload == "fixed", "--workload: expected fixed, mixed or chain");
    jebena::PrintSpeeds(*OpenDevice(device).backend, shape, steps);
  });
}
