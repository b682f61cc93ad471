#include "device/device.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

#include "base/integers.h"
#include "base/log.h"
#include "base/text.h"
#include "device/families.h"

namespace jebena {
namespace {

constexpr int kMaxThreads = 1024;

constexpr std::string_view kKaldiTuningOptions = R"(
    read-cache write-cache binary-write-cache debug-computation computation.debug
    compiler.cache-capacity compiler.use-shortcut cuda-cache-memory cuda-memory-proportion
    cuda-use-tensor-cores cuda-use-tf32-compute
    optimization.optimize optimization.allocate-from-other optimization.allow-left-merge
    optimization.allow-right-merge optimization.backprop-in-place optimization.propagate-in-place
    optimization.consolidate-model-update optimization.convert-addition
    optimization.extend-matrices optimization.initialize-undefined
    optimization.memory-compression-level optimization.move-sizing-commands
    optimization.optimize-row-ops optimization.snip-row-ops optimization.split-row-ops
    optimization.remove-assignments)";

std::string NamedDevice(const DeviceOptions& options) {
  if (!options.device.empty() || options.use_gpu == "no") return options.device;
  const char* from_environment = std::getenv("JEBENA_DEVICE");
  return from_environment != nullptr ? from_environment : "";
}

struct Choice {
  DeviceFamily family;
  int index = 0;
};

// OpenCL's CPU devices would compete with our own back end for the cores, so they are never
// chosen unless they are named.
std::optional<int> FirstGpu(const DeviceFamily& family) {
  for (int i = 0; i < Size(family.devices()); ++i) {
    if (family.devices()[i].kind != DeviceInfo::Kind::kCpu) return i;
  }
  return std::nullopt;
}

Choice ChooseNamed(std::string_view id) {
  const std::vector<std::string_view> parts = Split(id, ':');
  const bool is_gpu_family =
      std::find(kGpuFamilies.begin(), kGpuFamilies.end(), parts[0]) != kGpuFamilies.end();
  Require(id == "cpu" || (is_gpu_family && parts.size() <= 2),
          "expected cpu, cuda, cuda:N, opencl or opencl:N");
  Choice choice{DeviceFamily(parts[0])};
  const int count = Size(choice.family.devices());
  Require(count > 0, "{}", choice.family.obstacle());
  choice.index = parts.size() == 2 ? Parse<int>(parts[1]) : FirstGpu(choice.family).value_or(0);
  Require(choice.index >= 0 && choice.index < count,
          "the numbers go from 0 to {}; nnet-devices lists them", count - 1);
  return choice;
}

std::optional<Choice> ChooseGpu(std::vector<std::string>& obstacles) {
  for (const std::string_view name : kGpuFamilies) {
    DeviceFamily family(name);
    if (const std::optional<int> index = FirstGpu(family)) return Choice{std::move(family), *index};
    obstacles.push_back(fmt::format(
        "{}: {}", name, family.devices().empty() ? family.obstacle() : "its devices are CPUs"));
  }
  return std::nullopt;
}

Choice Choose(const DeviceOptions& options) {
  const std::string& use_gpu = options.use_gpu;
  const bool insists = use_gpu == "yes" || use_gpu == "wait";
  Require(insists || use_gpu.empty() || use_gpu == "no" || use_gpu == "optional",
          "--use-gpu: expected yes, no, optional or wait, found {}", Quote(use_gpu));
  if (const std::string id = NamedDevice(options); !id.empty()) {
    return WithContext("device " + Quote(id), [&] { return ChooseNamed(id); });
  }
  const bool wishes = use_gpu == "optional" || (use_gpu.empty() && options.prefers_gpu);
  std::vector<std::string> obstacles;
  if (insists || (wishes && MachineMayHaveGpu())) {
    if (std::optional<Choice> gpu = ChooseGpu(obstacles)) return *gpu;
  }
  Require(!insists, "--use-gpu={}: there is no GPU ({})", use_gpu, Join(obstacles, "; "));
  if (use_gpu == "optional") Warn("There is no GPU; using the CPU. nnet-devices says why");
  return {DeviceFamily("cpu")};
}

}  // namespace

void DeviceOptions::BindChoice(Options& options) {
  options.Bind("use-gpu", use_gpu, "yes, no, optional or wait; by default the best device");
  options.Bind("device", device,
               "cpu, cuda[:N] or opencl[:N]; overrides --use-gpu. By default $JEBENA_DEVICE");
}

void DeviceOptions::Bind(Options& options) {
  options.Bind("num-threads", num_threads, "Threads to compute with; 0 means every core");
  BindChoice(options);
  options.Bind("precision", precision, "Of matrix products; bf16 and int8 fall back to f32");
  for (const std::string_view name : Words(kKaldiTuningOptions)) options.Ignore(std::string(name));
}

std::string ChooseDevice(const DeviceOptions& options) {
  const Choice choice = Choose(options);
  return choice.family.devices()[choice.index].id;
}

std::unique_ptr<Backend> OpenDevice(const DeviceOptions& options) {
  Require(options.num_threads >= 0 && options.num_threads <= kMaxThreads,
          "--num-threads: expected 0 to {}, found {}", kMaxThreads, options.num_threads);
  if (options.precision != "f32") {
    Require(options.precision == "bf16" || options.precision == "int8",
            "--precision: expected f32, bf16 or int8, found {}", Quote(options.precision));
    Warn("This build has no {} products; using f32", options.precision);
  }
  const Choice choice = Choose(options);
  std::unique_ptr<Backend> backend = choice.family.Open(choice.index, options.num_threads);
  Log("Computing on {}", backend->Description());
  return backend;
}

}  // namespace jebena
