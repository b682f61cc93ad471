#include "device/device.h"

#include <cstdlib>

#include "base/log.h"
#include "base/text.h"
#include "cudamatrix/cpu/cpu-backend.h"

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

void RequireCpuIsAcceptable(const DeviceOptions& options) {
  const std::string& use_gpu = options.use_gpu;
  const bool insists = use_gpu == "yes" || use_gpu == "wait";
  Require(insists || use_gpu.empty() || use_gpu == "no" || use_gpu == "optional",
          "--use-gpu: expected yes, no, optional or wait, found {}", Quote(use_gpu));
  if (const std::string device = NamedDevice(options); !device.empty()) {
    Require(device == "cpu", "there is no device {}: this build has only cpu", Quote(device));
    return;
  }
  Require(!insists, "--use-gpu={}: this build has no GPU back end; give --use-gpu=no or optional",
          use_gpu);
  if (use_gpu == "optional") Warn("This build has no GPU back end; using the CPU");
}

}  // namespace

void DeviceOptions::Bind(Options& options) {
  options.Bind("num-threads", num_threads, "Threads to compute with; 0 means every core");
  options.Bind("use-gpu", use_gpu, "yes, no, optional or wait; by default the best device");
  options.Bind("device", device, "cpu; overrides --use-gpu. By default $JEBENA_DEVICE");
  options.Bind("precision", precision, "Of matrix products; bf16 and int8 fall back to f32");
  for (const std::string_view name : Words(kKaldiTuningOptions)) options.Ignore(std::string(name));
}

std::unique_ptr<Backend> OpenDevice(const DeviceOptions& options) {
  Require(options.num_threads >= 0 && options.num_threads <= kMaxThreads,
          "--num-threads: expected 0 to {}, found {}", kMaxThreads, options.num_threads);
  if (options.precision != "f32") {
    Require(options.precision == "bf16" || options.precision == "int8",
            "--precision: expected f32, bf16 or int8, found {}", Quote(options.precision));
    Warn("This build has no {} products; using f32", options.precision);
  }
  RequireCpuIsAcceptable(options);
  std::unique_ptr<Backend> backend = MakeCpuBackend(options.num_threads);
  Log("Computing on {}", backend->Description());
  return backend;
}

}  // namespace jebena
