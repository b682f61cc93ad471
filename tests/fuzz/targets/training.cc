// What nnet-index-data and nnet-fit read: data, indexes, schedules and checkpoints.
#include "chain/loader/ctc-targets.h"
#include "chain/loader/flat-start-targets.h"
#include "cudamatrix/cpu/cpu-backend.h"
#include "fuzz/harness.h"
#include "nnet/model/raw-model.h"
#include "nnet/plan/context.h"
#include "train/fit/fit.h"
#include "train/loader/make-index.h"

namespace jebena::fuzz {
namespace {

enum class Supervisor { kLabels, kCtc, kFlatStart };

std::unique_ptr<TargetIndexer> IndexerOf(Supervisor supervisor, const Network& network) {
  constexpr const char* kTable = "ark:targets";
  if (supervisor == Supervisor::kCtc) return MakeCtcIndexer(network, 0, 1, kTable);
  if (supervisor == Supervisor::kFlatStart) return MakeFlatStartIndexer(".", 1, kTable);
  return MakeLabelIndexer(network, {}, kTable);
}

std::unique_ptr<Targets> TargetsOf(Supervisor supervisor, const Network& network, Backend& cpu) {
  if (supervisor == Supervisor::kCtc) return MakeCtcTargets(cpu, network, 1);
  if (supervisor == Supervisor::kFlatStart) return MakeFlatStartTargets(cpu, network, ".", 1, {});
  return MakeLabelTargets(network, {});
}

// The folder may have an index already, and a checkpoint. The options are those of make-seeds.
Kind Training(Supervisor supervisor, const std::string& optimizer) {
  const auto train = [=] {
    UnpackFolder();
    std::filesystem::current_path(kFolder);
    const Network network = ReadModel("0.raw");
    Require(IsSimple(network), "nnet-fit refuses it");
    const auto inputs = MakeInputs({.chunk_sizes = "-1"}, network.Dim("input"));
    if (!std::filesystem::exists("index")) {
      MakeIndex("feats.scp", *inputs, *IndexerOf(supervisor, network), "index");
    }
    const std::unique_ptr<Backend> cpu = MakeCpuBackend(1);
    const auto targets = TargetsOf(supervisor, network, *cpu);
    FitOptions fit;
    Options options;
    fit.Bind(options);
    options.Set({"epochs", "1"});
    options.Set({"optimizer", optimizer});
    Fit({*cpu}, nullptr, network, {Dataset("index", *inputs, *targets)}, "run", fit);
  };
  return {.check = train, .may_exhaust_memory = true};
}

void FollowDropout() {
  const TrainingSchedule schedule({.dropout = ContentOf(kInput)});
  for (const double progress : {0.0, 0.3, 1.0}) {
    const float proportion = schedule.Dropout(progress).value_or(0);
    JEBENA_CHECK(proportion >= 0 && proportion <= 1);
  }
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  return {{"labels", Training(Supervisor::kLabels, "sgd")},
          {"ctc", Training(Supervisor::kCtc, "adamw")},
          {"chain", Training(Supervisor::kFlatStart, "sgd")},
          {"dropout", {FollowDropout}}};
}

}  // namespace jebena::fuzz
