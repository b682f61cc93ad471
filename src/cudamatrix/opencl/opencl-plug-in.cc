#include <clblast.h>

#include <algorithm>

#include "cudamatrix/device-cache.h"
#include "cudamatrix/opencl/opencl-backend.h"
#include "cudamatrix/plug-in.h"

namespace jebena::opencl {
namespace {

// Of every type and platform, in the order that gives them their numbers.
std::vector<cl::Device> AllDevices() {
  cl_uint count = 0;
  Require(clGetPlatformIDs(0, nullptr, &count) != CL_PLATFORM_NOT_FOUND_KHR && count > 0,
          "no OpenCL driver is installed");
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);  // A platform may have none.
    all.insert(all.end(), devices.begin(), devices.end());
  }
  Require(!all.empty(), "the installed OpenCL drivers find no device");
  return all;
}

std::string Software(const cl::Device& device) {
  return fmt::format("{}\n{}\n{}{}{}", device.getInfo<CL_DEVICE_VERSION>(),
                     device.getInfo<CL_DRIVER_VERSION>(), LibraryStamp(AllDevices),
                     gpu::GpuBackend::Stamp(), LibraryStamp(clblast::ClearCache));
}

DeviceInfo Describe(const cl::Device& device, size_t index) {
  using Kind = DeviceInfo::Kind;
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();  // A field of bits.
  return {.kind = (type & CL_DEVICE_TYPE_CPU) != 0   ? Kind::kCpu
                  : (type & CL_DEVICE_TYPE_GPU) != 0 ? Kind::kGpu
                                                     : Kind::kAccelerator,
          .name = device.getInfo<CL_DEVICE_NAME>(),
          .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
          .details = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
          .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
          .clock_mhz = static_cast<int>(device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>()),
          .local_memory_bytes = static_cast<int64_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
          .global_memory_bytes = static_cast<int64_t>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
          .identity = fmt::format("opencl:{}", index),
          .software = Software(device)};
}

class OpenClPlugIn final : public PlugIn {
 public:
  [[nodiscard]] std::vector<DeviceInfo> List() const override {
    return Checked([] {
      std::vector<DeviceInfo> infos;
      for (const cl::Device& device : AllDevices()) infos.push_back(Describe(device, infos.size()));
      return infos;
    });
  }

  // OpenCL cannot tell how busy a device is. Those unlike the first GPU, such as one that is built
  // into the processor, count as full, and so are the last resort.
  [[nodiscard]] std::optional<double> Take(int index) const override {
    const std::vector<DeviceInfo> infos = List();
    const auto first = std::ranges::find_if(infos, IsGpu);
    return first != infos.end() && first->name == infos.at(index).name ? 1 : 0;
  }

  [[nodiscard]] std::unique_ptr<Backend> Open(int index,
                                              const CudaOptions& /*options*/) const override {
    return Checked([&] { return MakeBackend(AllDevices().at(index)); });
  }
};

}  // namespace
}  // namespace jebena::opencl

const jebena::PlugIn* JebenaPlugIn() {
  static const jebena::opencl::OpenClPlugIn plug_in;
  return &plug_in;
}
