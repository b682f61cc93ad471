#include "cudamatrix/device/device.h"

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
#include "cudamatrix/device/first-use-check.h"
#include "cudamatrix/device/gpu-sharing.h"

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
  DeviceSetup setup;
};

// How long to wait for a GPU that other jobs hold.
struct RetryPolicy {
  std::chrono::seconds pause{0};
  bool is_endless = false;
};

// A job that is just ending may still hold a GPU, so even `optional` asks twice.
RetryPolicy RetryPolicyOf(std::string_view use_gpu) {
  if (use_gpu == "wait") return {std::chrono::seconds(5), true};
  return {std::chrono::seconds(use_gpu == "yes" ? 20 : 2)};
}

std::optional<int> AwaitGpu(const DeviceFamily& family, std::span<const int> candidates,
                            const RetryPolicy& retry) {
  std::optional<int> index = TakeGpu(family, candidates);
  if (index || retry.pause.count() == 0) return index;
  Log("No GPU is free; asking again {} {} s", retry.is_endless ? "every" : "in",
      retry.pause.count());
  do {
    std::this_thread::sleep_for(retry.pause);
    index = TakeGpu(family, candidates);
  } while (!index && retry.is_endless);
  return index;
}

// Looks for a device that is free and passes its check, and notes why others are not used.
class Search {
 public:
  Search(const DeviceSetup& wanted, const RetryPolicy& retry, const DeviceOptions& options)
      : wanted_(wanted), retry_(retry), checks_(options.checks_first_use) {}

  std::optional<Choice> Among(const DeviceFamily& family, std::vector<int> candidates) {
    while (!candidates.empty()) {
      const std::optional<int> index = AwaitGpu(family, candidates, retry_);
      all_are_taken_ = !index;
      if (!index) break;
      if (std::optional<Choice> choice = Checked(family, *index)) {
        for (const std::string& fault : faults_) Warn("Not using {}", fault);
        return choice;
      }
      family.plug_in().Leave(*index);
      std::erase(candidates, *index);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool all_are_taken() const { return all_are_taken_; }

  // Empty if there was no candidate.
  [[nodiscard]] std::string Obstacle() const {
    std::vector<std::string> reasons;
    for (const std::string& fault : faults_) reasons.push_back("the check rejects " + fault);
    if (all_are_taken_) reasons.emplace_back(kAllTaken);
    return Join(reasons, "; ");
  }

 private:
  std::optional<Choice> Checked(const DeviceFamily& family, int index) {
    Choice choice{family, index, wanted_};
    if (!checks_) return choice;
    const DeviceInfo& device = family.devices()[index];
    try {
      for (const std::string& message : CheckDevice(family, index, choice.setup)) {
        Warn("On {}, {}", device.id, message);
      }
      return choice;
    } catch (const Error& error) {
      faults_.push_back(fmt::format("{} ({}): {}", device.id, device.name, error.what()));
      return std::nullopt;
    }
  }

  DeviceSetup wanted_;
  RetryPolicy retry_;
  bool checks_;
  bool all_are_taken_ = false;
  std::vector<std::string> faults_;
};

Choice ChooseNamed(std::string_view id, const DeviceSetup& wanted, const DeviceOptions& options) {
  if (id == "cpu") return {DeviceFamily(id), 0, wanted};
  const std::vector<std::string_view> parts = Split(id, ':');
  Require(std::ranges::count(kGpuFamilies, parts[0]) == 1 && parts.size() <= 2,
          "expected cpu, cuda, cuda:N, opencl or opencl:N");
  const DeviceFamily family(parts[0]);
  const int count = Size(family.devices());
  Require(count > 0, "{}", family.obstacle());
  std::vector<int> candidates = family.Gpus();
  if (parts.size() == 2 || candidates.empty()) {
    const int index = parts.size() == 2 ? Parse<int>(parts[1]) : 0;
    Require(index >= 0 && index < count, "the numbers go from 0 to {}; nnet-devices lists them",
            count - 1);
    candidates = {index};
  }
  Search search(wanted, options.use_gpu == "wait" ? RetryPolicyOf("wait") : RetryPolicy{}, options);
  if (std::optional<Choice> choice = search.Among(family, candidates)) return *choice;
  throw Error("{}", search.Obstacle());
}

// Kaldi's scripts ask for a GPU by default, and count on a build for the CPU to ignore that.
bool ActsAsKaldiForCpu() {
  return std::string_view(program_invocation_short_name).starts_with("nnet3-") &&
         !(BuildHasGpuFamily() && MachineMayHaveGpu());
}

Choice Choose(const DeviceOptions& options, const DeviceSetup& wanted) {
  std::string_view use_gpu = options.use_gpu;
  if ((use_gpu == "yes" || use_gpu == "wait") && ActsAsKaldiForCpu()) use_gpu = "optional";
  const bool insists = use_gpu == "yes" || use_gpu == "wait";
  Require(insists || use_gpu.empty() || use_gpu == "no" || use_gpu == "optional",
          "--use-gpu: expected yes, no, optional or wait, found {}", Quote(use_gpu));
  if (const std::string id = NamedDevice(options); !id.empty()) {
    return WithContext("device " + Quote(id), [&] { return ChooseNamed(id, wanted, options); });
  }
  const bool wishes = use_gpu == "optional" || (use_gpu.empty() && options.prefers_gpu);
  Search search(wanted, RetryPolicyOf(use_gpu), options);
  std::vector<std::string> absences;
  if (insists || (wishes && MachineMayHaveGpu())) {
    for (const std::string_view name : kGpuFamilies) {
      const DeviceFamily family(name);
      if (std::optional<Choice> choice = search.Among(family, family.Gpus())) return *choice;
      if (search.all_are_taken()) break;  // The next family would offer the same ones.
      absences.push_back(fmt::format(
          "{}: {}", name, family.devices().empty() ? family.obstacle() : "its devices are CPUs"));
    }
  }
  if (const std::string obstacle = search.Obstacle(); !obstacle.empty()) {
    Require(!insists, "--use-gpu={}: {}{}", use_gpu, obstacle,
            search.all_are_taken() ? "; --use-gpu=wait waits for one" : "");
    Warn("Using the CPU, because {}", obstacle);
  } else {
    Require(!insists, "--use-gpu={}: there is no GPU ({})", use_gpu, Join(absences, "; "));
    if (use_gpu == "optional") Warn("There is no GPU; using the CPU. nnet-devices says why");
  }
  return {DeviceFamily("cpu"), 0, wanted};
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
               "Of the layers' GEMMs, and with bf16 of a training's activations: f32, tf32, f16, "
               "bf16, bf16-emulated or, for inference, int8. A "
               "device that lacks it uses f32");
  options.Bind("cuda-use-tf32-compute", cuda_use_tf32_compute, "The same as --precision=tf32");
  options.Bind("cuda-use-tensor-cores", cuda_use_tensor_cores, "The same as --precision=f16");
  options.Bind("cuda-graphs", cuda.graphs, "Launch passes that repeat as CUDA graphs");
  options.Bind("cudnn-dropout", cuda.cudnn_dropout,
               "Let cuDNN draw DropoutComponent's masks; no other device can repeat them");
  for (const std::string_view name : Words(kKaldiTuningOptions)) options.Ignore(std::string(name));
}

std::string ChooseDevice(const DeviceOptions& options) {
  DeviceOptions choosing = options;
  choosing.checks_first_use = NamedDevice(options).empty();  // Else there is no other to choose.
  const Choice choice = Choose(choosing, {options.cuda});
  return choice.family.devices()[choice.index].id;
}

int CountGpus(const DeviceOptions& options) {
  const std::string id = NamedDevice(options);
  if (id.empty() && (options.use_gpu == "no" || (options.use_gpu.empty() && !MachineMayHaveGpu())))
    return 0;
  for (const std::string_view name : kGpuFamilies) {
    if (!id.empty() && !id.starts_with(name)) continue;
    const int gpus = Size(DeviceFamily(name).Gpus());
    if (gpus > 0) return id.size() > name.size() ? 1 : gpus;
  }
  return 0;
}

OpenedDevice OpenDevice(const DeviceOptions& options) {
  Require(options.num_threads >= 0 && options.num_threads <= kMaxThreads,
          "--num-threads: expected 0 to {}, found {}", kMaxThreads, options.num_threads);
  const std::string_view precision_name = PrecisionName(options);
  const Choice choice = Choose(options, {options.cuda, PrecisionNamed(precision_name)});
  Precision precision = choice.setup.precision;
  // A GPU emulates it by itself, if it must.
  const bool emulates = precision_name == kEmulatedBfloat16 && choice.family.name() == "cpu";
  std::unique_ptr<Backend> backend =
      emulates ? MakeCpuBackend(options.num_threads, Bfloat16Gemm::kEmulated)
               : choice.family.Open(choice.index, options.num_threads, choice.setup.cuda);
  Log("Computing on {}", backend->Description());
  if (!backend->Offers(precision) && precision_name != kEmulatedBfloat16) {
    precision = Precision::kFloat;
    Warn("This device has no {} GEMMs; using f32", precision_name);
  }
  if (options.cuda.cudnn_dropout && choice.family.name() != "cuda") {
    Warn("--cudnn-dropout needs CUDA; using the usual masks");
  }
  return {std::move(backend), precision};
}

}  // namespace jebena
