// Times whole training steps of a TDNN-F on one minibatch, with no files in the way. The network of
// train_speed_torch.py has the same shapes.
#include <fmt/format.h>

#include <chrono>

#include "device/device.h"
#include "program/program.h"
#include "speed/tdnnf-workload.h"
#include "train/trainer.h"

namespace jebena {
namespace {

// The same number of steps go first, untimed: natural gradient starts eagerly, and graphs settle.
double SecondsPerStep(Backend& backend, const Network& network, const Example& example, int steps) {
  Trainer trainer(backend, network, {});
  Minibatch minibatch = MakeMinibatch(network, example);
  const auto run = [&] {
    for (int step = 0; step < steps; ++step) trainer.Train(minibatch);
    backend.Synchronize();
    return std::chrono::steady_clock::now();
  };
  const auto start = run();
  return std::chrono::duration<double>(run() - start).count() / steps;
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
      backend.set_precision(precision);
      const double seconds = SecondsPerStep(backend, network, work.example, steps);
      fmt::print("{}{:10.0f} frames/s {:9.4g} TFLOP/s\n", label,
                 shape.sequences * shape.frames / seconds, work.flops / seconds / 1e12);
    }
  }
}

}  // namespace
}  // namespace jebena

int main(int argc, char** argv) {
  jebena::Program program("Time the training of a TDNN-F in each precision.",
                          "train-speed --device=cuda");
  jebena::Shape shape;
  program.options().Bind("dim", shape.dim, "The width of a layer");
  program.options().Bind("bottleneck", shape.bottleneck, "The width between its two factors");
  program.options().Bind("layers", shape.layers, "All but the first are factorised");
  program.options().Bind("outputs", shape.outputs, "The number of classes");
  program.options().Bind("minibatch-size", shape.sequences, "Chunks per minibatch");
  program.options().Bind("frames", shape.frames, "Frames per chunk; every third has a label");
  const auto& steps = program.Option("steps", 24, "Minibatches to time");
  jebena::DeviceOptions device;
  device.Bind(program.options());

  return program.Run(argc, argv, [&] {
    jebena::Require(std::min({shape.layers, shape.sequences, shape.frames, steps}) > 0,
                    "--layers, --minibatch-size, --frames and --steps must be positive");
    jebena::PrintSpeeds(*OpenDevice(device), shape, steps);
  });
}
