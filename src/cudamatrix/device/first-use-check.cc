#include "cudamatrix/device/first-use-check.h"

#include <array>
#include <future>
#include <utility>

#include "base/log.h"
#include "cudamatrix/cpu/cpu-backend.h"
#include "cudamatrix/device/trials.h"
#include "cudamatrix/device/verdicts.h"

namespace jebena {
namespace {

using Work = void (*)(Trial&);

struct VendorPath {
  std::string_view part;
  std::string_view name;
  bool CudaOptions::*is_on;
  Work work;
};

void TryGraphs(Trial& trial) {
  TryTrainingStep(trial);
  TryChain(trial);
}

// Each is checked beside those before it that have passed.
constexpr std::array<VendorPath, 5> kCudaPaths = {{
    {"epilogue", "cuBLASLt's epilogues", &CudaOptions::bias_epilogue, TryTrainingStep},
    {"graphs", "CUDA graphs", &CudaOptions::graphs, TryGraphs},
    {"curand", "cuRAND", &CudaOptions::curand, TryRandomNumbers},
    {"convolution", "cuDNN's convolution", &CudaOptions::cudnn_convolution, TryConvolution},
    {"dropout", "cuDNN's dropout", &CudaOptions::cudnn_dropout, TryDropout},
}};

void TryEveryKernel(Trial& trial) {
  for (const Work work :
       {TryTrainingStep, TryConvolution, TryRandomNumbers, TryChain, TryOtherKernels}) {
    work(trial);
  }
}

TrialResults ResultsOn(Device device, Work work) {
  Trial trial(device);
  work(trial);
  return trial.Results();
}

// On a thread of its own, since the CPU's back end changes the settings of the one that it runs on.
TrialResults ResultsOnCpu(Work work) {
  return std::async(std::launch::async, [&] { return ResultsOn({*MakeCpuBackend(1)}, work); })
      .get();
}

class Check {
 public:
  Check(const DeviceFamily& family, int index, Checking checking)
      : family_(family), index_(index), checking_(checking), verdicts_(family.devices()[index]) {}

  Verdict VerdictOn(std::string_view part, const DeviceSetup& setup, Work work) {
    if (checking_ == Checking::kOnFirstUse) {
      if (std::optional<Verdict> known = verdicts_.Find(part)) return *known;
      if (!std::exchange(has_begun_, true)) {
        Log("Comparing {} with the CPU, as this is its first use", family_.devices()[index_].id);
      }
    }
    Verdict verdict = Compare(setup, work);
    verdicts_.Remember(part, verdict);
    return verdict;
  }

  // Of a path without which the device can still be used. Nothing if it has none.
  std::optional<std::string> Fault(std::string_view part, const DeviceSetup& setup, Work work) {
    try {
      const Verdict verdict = VerdictOn(part, setup, work);
      if (!verdict.difference) return std::nullopt;
      return "it computed " + *verdict.difference;
    } catch (const Error& error) {
      // After some errors CUDA fails every call of the process.
      WithContext(error.what(), [&] { return Compare(Plain(), TryRandomNumbers); });
      return error.what();
    }
  }

  static DeviceSetup Plain() {
    DeviceSetup setup;
    for (const VendorPath& path : kCudaPaths) setup.cuda.*path.is_on = false;
    return setup;
  }

 private:
  [[nodiscard]] Verdict Compare(const DeviceSetup& setup, Work work) const {
    const float tolerance = setup.precision == Precision::kFloat ? 1e-4F : 3e-2F;
    const std::unique_ptr<Backend> device = family_.Open(index_, 1, setup.cuda);
    const Precision precision =
        device->Offers(setup.precision) ? setup.precision : Precision::kFloat;
    return {FirstDifference(ResultsOn({*device, precision}, work), ResultsOnCpu(work), tolerance)};
  }

  const DeviceFamily& family_;
  int index_;
  Checking checking_;
  Verdicts verdicts_;
  bool has_begun_ = false;
};

}  // namespace

std::vector<std::string> CheckDevice(const DeviceFamily& family, int index, DeviceSetup& setup,
                                     Checking checking) {
  Check check(family, index, checking);
  DeviceSetup passed = Check::Plain();
  if (const Verdict verdict = check.VerdictOn("kernels", passed, TryEveryKernel);
      verdict.difference) {
    throw Error("it computed {}; nnet-devices --check tries it again", *verdict.difference);
  }

  std::vector<std::string> messages;
  const auto admit = [&](std::string_view part, std::string_view name, DeviceSetup with,
                         Work work) {
    if (const std::optional<std::string> fault = check.Fault(part, with, work)) {
      messages.push_back(fmt::format("not using {}: {}", name, *fault));
    } else {
      passed = with;
    }
  };
  for (const VendorPath& path : kCudaPaths) {
    if (family.name() != "cuda" || !(setup.cuda.*path.is_on)) continue;
    DeviceSetup with = passed;
    with.cuda.*path.is_on = true;
    admit(path.part, path.name, with, path.work);
  }
  if (setup.precision != Precision::kFloat) {
    admit(fmt::format("precision-{}", static_cast<int>(setup.precision)), "the lower precision",
          {passed.cuda, setup.precision},
          setup.precision == Precision::kBfloat16 ? TryBfloat16 : TryTrainingStep);
  }
  setup = passed;
  return messages;
}

}  // namespace jebena
