#include "device/device.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>
#include <vector>

#include "base/integers.h"
#include "base/log.h"
#include "base/text.h"
#include "cudamatrix/cpu/cpu-backend.h"
#include "device/families.h"

namespace jebena {
namespace {

constexpr int kMaxThreads = 1024;
constexpr std::string_view kEmulatedBfloat16 = "bf16-emulated";
constexpr std::string_view kAllTaken = "other jobs hold every GPU";

// The limits on derivatives mean nothing without any. Programs that have some bind them first.
constexpr std::string_view kKaldiTuningOptions = R"(
    read-cache write-cache binary-write-cache debug-computation computation.debug
    compiler.cache-capacity compiler.use-shortcut cuda-cache-memory cuda-memory-proportion
    optimization.optimize optimization.allocate-from-other optimization.allow-left-merge
    optimization.allow-right-merge optimization.backprop-in-place optimization.propagate-in-place
    optimization.consolidate-model-update optimization.convert-addition
    optimization.extend-matrices optimization.initialize-undefined
    optimization.memory-compression-level optimization.move-sizing-commands
    optimization.optimize-row-ops optimization.snip-row-ops optimization.split-row-ops
    optimization.remove-assignments optimization.min-deriv-time optimization.max-deriv-time
    optimization.max-deriv-time-relative)";

std::string NamedDevice(const DeviceOptions& options) {
  if (!options.device.empty() || options.use_gpu == "no") return options.device;
  const char* from_environment = std::getenv("JEBENA_DEVICE");
  return from_environment != nullptr ? from_environment : "";
}

struct Choice {
  DeviceFamily family;
  int index = 0;
};

Choice ChooseNamed(std::string_view id) {
  const std::vector<std::string_view> parts = Split(id, ':');
  const bool is_gpu_family =
      std::find(kGpuFamilies.begin(), kGpuFamilies.end(), parts[0]) != kGpuFamilies.end();
  Require(id == "cpu" || (is_gpu_family && parts.size() <= 2),
          "expected cpu, cuda, cuda:N, opencl or opencl:N");
  Choice choice{DeviceFamily(parts[0])};
  const int count = Size(choice.family.devices());
  Require(count > 0, "{}", choice.family.obstacle());
  if (parts.size() == 2) {
    choice.index = Parse<int>(parts[1]);
  } else if (choice.family.HasGpu()) {
    const std::optional<int> index = choice.family.ChooseGpu();
    Require(index.has_value(), "{}", kAllTaken);
    choice.index = *index;
  }
  Require(choice.index >= 0 && choice.index < count,
          "the numbers go from 0 to {}; nnet-devices lists them", count - 1);
  return choice;
}

std::optional<DeviceFamily> FamilyWithGpu(std::vector<std::string>& obstacles) {
  for (const std::string_view name : kGpuFamilies) {
    DeviceFamily family(name);
    if (family.HasGpu()) return family;
    obstacles.push_back(fmt::format(
        "{}: {}", name, family.devices().empty() ? family.obstacle() : "its devices are CPUs"));
  }
  return std::nullopt;
}

// A job that is just ending may still hold a card, so even `optional` asks twice.
std::optional<int> AwaitGpu(const DeviceFamily& family, std::string_view use_gpu) {
  if (const std::optional<int> index = family.ChooseGpu()) return index;
  const std::chrono::seconds pause(use_gpu == "yes" ? 20 : use_gpu == "wait" ? 5 : 2);
  Log("No GPU is free; asking again {} {} s", use_gpu == "wait" ? "every" : "in", pause.count());
  while (true) {
    std::this_thread::sleep_for(pause);
    if (const std::optional<int> index = family.ChooseGpu(); index || use_gpu != "wait") {
      return index;
    }
  }
}

// Kaldi's scripts ask for a GPU by default, and count on a build for the CPU to ignore that.
bool ActsAsKaldiForCpu() {
  return std::string_view(program_invocation_short_name).starts_with("nnet3-") &&
         !(BuildHasGpuFamily() && MachineMayHaveGpu());
}

Choice Choose(const DeviceOptions& options) {
  std::string_view use_gpu = options.use_gpu;
  if ((use_gpu == "yes" || use_gpu == "wait") && ActsAsKaldiForCpu()) use_gpu = "optional";
  const bool insists = use_gpu == "yes" || use_gpu == "wait";
  Require(insists || use_gpu.empty() || use_gpu == "no" || use_gpu == "optional",
          "--use-gpu: expected yes, no, optional or wait, found {}", Quote(use_gpu));
  if (const std::string id = NamedDevice(options); !id.empty()) {
    return WithContext("device " + Quote(id), [&] { return ChooseNamed(id); });
  }
  const bool wishes = use_gpu == "optional" || (use_gpu.empty() && options.prefers_gpu);
  std::vector<std::string> obstacles;
  if (insists || (wishes && MachineMayHaveGpu())) {
    if (const std::optional<DeviceFamily> family = FamilyWithGpu(obstacles)) {
      if (const std::optional<int> index = AwaitGpu(*family, use_gpu)) return {*family, *index};
      Require(!insists, "--use-gpu={}: {}; --use-gpu=wait waits for one", use_gpu, kAllTaken);
      Warn("Using the CPU, because {}", kAllTaken);
      return {DeviceFamily("cpu")};
    }
  }
  Require(!insists, "--use-gpu={}: there is no GPU ({})", use_gpu, Join(obstacles, "; "));
  if (use_gpu == "optional") Warn("There is no GPU; using the CPU. nnet-devices says why");
  return {DeviceFamily("cpu")};
}

std::string_view PrecisionName(const DeviceOptions& options) {
  if (options.precision != "f32") return options.precision;
  return options.cuda_use_tensor_cores ? "f16" : options.cuda_use_tf32_compute ? "tf32" : "f32";
}

Precision PrecisionNamed(std::string_view name) {
  if (name == "f32") return Precision::kFloat;
  if (name == "tf32") return Precision::kTf32;
  if (name == "f16") return Precision::kHalf;
  if (name == "bf16" || name == kEmulatedBfloat16) return Precision::kBfloat16;
  Require(name == "int8",
          "--precision: expected f32, tf32, f16, bf16, bf16-emulated or int8, found {}",
          Quote(name));
  return Precision::kInt8;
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
  options.Bind("precision", precision,
               "Of matrix products: f32, tf32, f16, bf16, bf16-emulated or, for inference, int8. A "
               "device that lacks it uses f32");
  options.Bind("cuda-use-tf32-compute", cuda_use_tf32_compute, "The same as --precision=tf32");
  options.Bind("cuda-use-tensor-cores", cuda_use_tensor_cores, "The same as --precision=f16");
  options.Bind("cuda-graphs", cuda.graphs, "Launch passes that repeat as CUDA graphs");
  options.Bind("cudnn-dropout", cuda.cudnn_dropout,
               "Let cuDNN draw DropoutComponent's masks; no other device can repeat them");
  for (const std::string_view name : Words(kKaldiTuningOptions)) options.Ignore(std::string(name));
}

std::string ChooseDevice(const DeviceOptions& options) {
  const Choice choice = Choose(options);
  return choice.family.devices()[choice.index].id;
}

std::unique_ptr<Backend> OpenDevice(const DeviceOptions& options) {
  Require(options.num_threads >= 0 && options.num_threads <= kMaxThreads,
          "--num-threads: expected 0 to {}, found {}", kMaxThreads, options.num_threads);
  const std::string_view precision_name = PrecisionName(options);
  const Precision precision = PrecisionNamed(precision_name);
  const Choice choice = Choose(options);
  // A GPU that has bf16 needs no emulation.
  const bool emulates = precision_name == kEmulatedBfloat16 && choice.family.name() == "cpu";
  std::unique_ptr<Backend> backend =
      emulates ? MakeCpuBackend(options.num_threads, Bfloat16Products::kEmulated)
               : choice.family.Open(choice.index, options.num_threads, options.cuda);
  Log("Computing on {}", backend->Description());
  if (backend->Offers(precision)) {
    backend->set_precision(precision);
  } else {
    Warn("This device has no {} products; using f32", precision_name);
  }
  if (options.cuda.cudnn_dropout && choice.family.name() != "cuda") {
    Warn("--cudnn-dropout needs CUDA; using the usual masks");
  }
  return backend;
}

}  // namespace jebena
