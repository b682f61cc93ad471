// What `make bench` runs, on the device that JEBENA_DEVICE names, or the best. Rates count the
// arithmetic of plain products, so minimal filtering may exceed the device's peak.
#include <benchmark/benchmark.h>

#include <list>

#include "cudamatrix/device/device.h"
#include "speed/tdnnf-workload.h"
#include "train/trainer.h"

namespace jebena {
namespace {

template <class Work>
void Time(benchmark::State& state, Backend& backend, double flops, const Work& work) {
  work();  // Plans, allocates and builds kernels.
  backend.Synchronize();
  while (state.KeepRunning()) {
    work();
    backend.Synchronize();
  }
  state.counters["FLOP"] = {flops, benchmark::Counter::kIsIterationInvariantRate};
}

// The yardstick.
void OneLargeGemm(benchmark::State& state) {
  constexpr int kSize = 2048;
  const auto backend = OpenDevice({.num_threads = static_cast<int>(state.range(0))}).backend;
  Random random(1);
  CuMatrix factor(*backend);
  CuMatrix result(*backend);
  factor.Assign(RandomMatrix(random, kSize, kSize));
  const op::Gemm product{result.Resize(kSize, kSize), factor.view(), factor.view()};
  Time(state, *backend, 2.0 * kSize * kSize * kSize, [&] { backend->Run(product); });
}

// The three products of a layer, on 64 frames of 32 sequences.
void TdnnGemm(benchmark::State& state) {
  constexpr int kSequences = 32;
  constexpr int kRows = 64 * kSequences;
  const auto width = static_cast<int>(state.range(0));
  const auto outputs = static_cast<int>(state.range(1));
  const auto taps = static_cast<int>(state.range(2));
  const auto backend = OpenDevice({}).backend;
  Random random(1);
  std::list<CuMatrix> memory;
  const auto make = [&](int rows, int cols) {
    return memory.emplace_back(*backend).Assign(RandomMatrix(random, rows, cols));
  };
  const auto make_tiles = [&] {
    const CuSubMatrix frames = make(kRows + taps * kSequences, width);
    std::vector<CuTile> tiles(taps);
    for (int tap = 0; tap < taps; ++tap) {
      tiles[tap] = {frames.Rows(tap * kSequences, kRows), 0, tap * width, WriteMode::kAccumulate};
    }
    return tiles;
  };
  const std::vector<CuTile> x = make_tiles();
  const std::vector<CuTile> x_deriv = make_tiles();
  const CuSubMatrix y = make(kRows, outputs);
  const CuSubMatrix weights = make(outputs, taps * width);
  const CuSubMatrix gradient = make(outputs, taps * width);
  const auto run = [&](const auto& op) {
    state.range(3) != 0 ? backend->Run(op) : op.Decompose(*backend);
  };
  Time(state, *backend, 6.0 * kRows * taps * width * outputs, [&] {
    run(op::TdnnGemm{y, x, weights});
    run(op::TdnnGemmBackward{x_deriv, y, weights});
    run(op::TdnnGemmGradient{gradient, y, x});
  });
}

void TrainingStep(benchmark::State& state) {
  const auto dim = static_cast<int>(state.range(0));
  const Shape shape{
      .dim = dim, .bottleneck = dim / 8, .layers = 10, .outputs = 2 * dim, .sequences = 16};
  const auto backend = OpenDevice({.num_threads = static_cast<int>(state.range(3))}).backend;
  const Workload work = MakeWorkload(shape, Maps(shape));
  const std::string_view options = state.range(1) != 0 ? "" : "use-natural-gradient=false";
  Trainer trainer({*backend}, NetworkFrom(TdnnfConfig(Maps(shape), options)), {});
  Minibatch minibatch = MakeMinibatch(trainer.network(), work.example);
  minibatch.request.fuse = state.range(2) != 0;
  Time(state, *backend, work.flops, [&] { trainer.Train(minibatch); });
}

// NOLINTBEGIN(cert-err58-cpp)
BENCHMARK(OneLargeGemm)
    ->ArgName("threads")
    ->Arg(1)
    ->Arg(2)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(TdnnGemm)
    ->ArgNames({"in", "out", "taps", "whole"})
    ->ArgsProduct({{160, 1536}, {160, 1024}, {2, 3}, {0, 1}})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(TrainingStep)
    ->ArgNames({"dim", "natural", "fused", "threads"})
    ->ArgsProduct({{256, 1280}, {0}, {0, 1}, {1}})
    ->ArgsProduct({{256, 1280}, {1}, {1}, {1, 2}})
    ->Iterations(4)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
// NOLINTEND(cert-err58-cpp)

}  // namespace
}  // namespace jebena
