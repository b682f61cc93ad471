// Counts what a training step asks of a GPU, on the mock of CUDA with MOCK_COMPUTE=0, and holds the
// counts of the production TDNN-F and Conformer to their budgets. They are counts, not times.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/log.h"
#include "cli/program.h"
#include "cudamatrix/cuda/mock/counts.h"
#include "cudamatrix/device/device.h"
#include "cudamatrix/launch-tally.h"
#include "speed/chain-workload.h"
#include "train/trainer.h"

namespace jebena {
namespace {

constexpr double kMega = 1e6;
constexpr double kGiga = 1e9;

const mock::Counts& MockCounts() {
  const void* counts = dlsym(RTLD_DEFAULT, mock::kCountsSymbol);
  Require(counts != nullptr, "this needs the mock of CUDA; run `make gpu-budget`");
  return *static_cast<const mock::Counts*>(counts);
}

// Means over a number of minibatches that have come after the warm-up.
struct Steps {
  [[nodiscard]] double Mean(int64_t mock::Counts::*count) const {
    return static_cast<double>(after.*count - before.*count) / minibatches;
  }
  // LF-MMI's forward-backward passes gather, so their operands say little of what they read.
  [[nodiscard]] double Gigabytes() const {
    int64_t bytes = 0;
    for (const auto& [name, total] : tally.totals)
      bytes += name == "numerator" || name.starts_with("denominator") ? 0 : total.bytes;
    return static_cast<double>(bytes) / kGiga / minibatches;
  }

  int minibatches;
  int replayed = 0;
  mock::Counts before, after;
  LaunchTally tally;
};

Steps Count(std::string_view network, const Shape& shape, Precision precision,
            ChainWorkload::Lengths lengths, int warm_up, int minibatches) {
  const std::unique_ptr<Backend> backend =
      OpenDevice({.device = "cuda", .checks_first_use = false}).backend;
  ChainWorkload workload(*backend, network, shape);
  Trainer trainer({*backend, precision}, workload.network(), TrainerOptionsFor(network));
  const auto train = [&] {
    Minibatch minibatch = workload.Next(lengths);
    trainer.Train(minibatch);
  };
  for (int step = 0; step < warm_up; ++step) train();

  Steps steps{.minibatches = minibatches, .before = MockCounts(), .after = MockCounts()};
  backend->set_tally(&steps.tally);
  for (int step = 0; step < minibatches; ++step) {
    train();
    const mock::Counts last = std::exchange(steps.after, MockCounts());
    const bool has_replayed = steps.after.launches_outside_graphs == last.launches_outside_graphs &&
                              steps.after.captures == last.captures;
    steps.replayed += has_replayed ? 1 : 0;
  }
  backend->set_tally(nullptr);
  return steps;
}

void PrintContributors(std::string_view title, const Steps& steps) {
  constexpr size_t kShown = 14;
  std::vector<std::pair<std::string, LaunchTally::Total>> totals(steps.tally.totals.begin(),
                                                                 steps.tally.totals.end());
  std::ranges::sort(totals, std::greater(), [](const auto& named) {
    constexpr int64_t kBytesLikeALaunch = 6'000'000;  // Two microseconds of an H100's bandwidth.
    return named.second.bytes + kBytesLikeALaunch * named.second.launches;
  });
  fmt::print("\n{:38}{:>10}{:>13}{:>8}\n", title, "launches", "mean blocks", "GB");
  for (const auto& [name, total] : std::span(totals).first(std::min(kShown, totals.size()))) {
    fmt::print("{:38}{:10.1f}{:13}{:8.2f}\n", name,
               static_cast<double>(total.launches) / steps.minibatches,
               total.groups == 0 ? "" : fmt::format("{:13}", total.groups / total.launches),
               static_cast<double>(total.bytes) / kGiga / steps.minibatches);
  }
}

struct Budget {
  double launches = 0;
  double small_kernels = 0;
  double f32_gigabytes = 0;
  double bf16_gigabytes = 0;
};

std::optional<Budget> BudgetOf(std::string_view network) {
  if (network == "tdnn-f") return Budget{900, 150, 40, 22};
  if (network == "conformer") return Budget{2000, 220, 70, 60};
  return std::nullopt;
}

// Returns whether all counts are within the network's budget, if it has one.
bool PrintCounts(std::string_view network, const Shape& shape) {
  const bool shows_budget = BudgetOf(network).has_value();
  const Budget budget = BudgetOf(network).value_or(Budget());
  using enum ChainWorkload::Lengths;
  using Counts = mock::Counts;
  // Natural gradient learns from each of the first eleven minibatches, and then from one in four.
  const Steps f32 = Count(network, shape, Precision::kFloat, kFixed, 20, 8);
  const Steps bf16 = Count(network, shape, Precision::kBfloat16, kFixed, 20, 8);
  const Steps mixed = Count(network, shape, Precision::kBfloat16, kMixed, 120, 60);
  const auto worse = [&](int64_t Counts::*count) {
    return std::max(f32.Mean(count), bf16.Mean(count));
  };

  bool holds = true;
  const auto row = [&](std::string_view name, double count, double most) {
    holds &= count <= most;
    fmt::print("{:52}{:9.2f}{}\n", name, count,
               !shows_budget ? "" : fmt::format("{:9}{}", most, count <= most ? "" : "  over"));
  };
  fmt::print("{:52}{:>9}{}\n", fmt::format("Per steady minibatch of the {}", network), "counted",
             shows_budget ? "  at most" : "");
  row("Kernels and GEMMs", worse(&Counts::launches), budget.launches);
  row(fmt::format("Kernels of fewer than {} blocks", mock::kMultiprocessors),
      worse(&Counts::small_kernels), budget.small_kernels);
  row("Operand GB, f32", f32.Gigabytes(), budget.f32_gigabytes);
  row("Operand GB, bf16", bf16.Gigabytes(), budget.bf16_gigabytes);
  row("Host waits", worse(&Counts::waits), 2);
  row("Transfers, MB", worse(&Counts::transferred_bytes) / kMega, 8);
  row("Minibatches of mixed lengths that do not replay, %",
      100.0 * (mixed.minibatches - mixed.replayed) / mixed.minibatches, 10);
  fmt::print("{:52}{:9.2f}\n", "Their kernels and GEMMs", mixed.Mean(&Counts::launches));
  PrintContributors("Largest contributors in f32", f32);
  PrintContributors("Largest contributors in bf16", bf16);
  PrintContributors("... and with mixed lengths", mixed);
  fmt::print("\n");
  return holds || !shows_budget;
}

}  // namespace
}  // namespace jebena

int main(int argc, char** argv) {
  jebena::Program program("Count what a step of LF-MMI asks of a GPU.",
                          "gpu-budget --network=tdnn-lstm");
  jebena::Shape shape;
  shape.Bind(program.options());
  const auto& networks = program.Option<std::string>(
      "network", "tdnn-f,conformer", fmt::format("A list of {}", jebena::kNetworkNames));
  return program.Run(argc, argv, [&] {
    bool holds = true;
    for (const std::string_view network : jebena::Split(networks, ','))
      holds &= jebena::PrintCounts(network, shape);
    jebena::Require(holds, "a count is over its budget");
  });
}
