#include "cudamatrix/opencl/program-cache.h"

#include <filesystem>
#include <optional>

#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "cudamatrix/device-cache.h"
#include "io/output.h"
#include "io/reader.h"

namespace jebena::opencl {
namespace {

namespace fs = std::filesystem;

uint64_t Hash(std::string_view bytes) { return DeriveSeed(0, bytes); }

// A file is a hash and then the binary. Drivers may crash on a damaged one, so it is checked first.
std::optional<cl::Program> Load(const fs::path& file, const cl::Context& context,
                                const cl::Device& device, const std::string& options) {
  try {
    Reader reader(file.string());
    const auto hash = reader.Raw<uint64_t>();
    const auto binary = reader.RawArray<unsigned char>(reader.input().BytesLeft().value_or(0));
    if (hash != Hash({reinterpret_cast<const char*>(binary.data()), binary.size()})) return {};
    return Checked([&] {
      cl::Program program(context, {device}, {binary});
      program.build({device}, options.c_str());
      return program;
    });
  } catch (const Error& error) {
    LogVerbose(1, "No cached kernels: {}", error.what());
    return std::nullopt;
  }
}

// A home that cannot be written only costs time, so that is no error.
void Store(const fs::path& file, const cl::Program& program) {
  const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().front();
  const std::string_view bytes(reinterpret_cast<const char*>(binary.data()), binary.size());
  const uint64_t hash = Hash(bytes);
  try {
    fs::create_directories(file.parent_path());
    Output output(file.string());
    output.Write({reinterpret_cast<const char*>(&hash), sizeof(hash)});
    output.Write(bytes);
    output.Commit();
  } catch (const std::exception& error) {
    Warn("The OpenCL kernels will be built again next time: {}", error.what());
  }
}

cl::Program Compile(const cl::Context& context, const cl::Device& device, std::string_view source,
                    const std::string& options) {
  cl::Program program(context, std::string(source));
  try {
    program.build({device}, options.c_str());
  } catch (const cl::BuildError& error) {
    std::vector<std::string> words;  // An error is one line.
    for (const auto& log : error.getBuildLog()) {
      for (const std::string_view word : Words(log.second)) words.emplace_back(word);
    }
    throw Error("OpenCL: the kernels do not build for {}: {}", device.getInfo<CL_DEVICE_NAME>(),
                Join(words, " "));
  }
  return program;
}

}  // namespace

cl::Program BuildProgram(const cl::Context& context, const cl::Device& device,
                         std::string_view source, const std::map<std::string, int>& defines) {
  // Without -cl-fast-relaxed-math, which would assume that there is no NaN.
  std::string options = "-cl-std=CL1.2";
  for (const auto& [name, value] : defines) options += fmt::format(" -D {}={}", name, value);

  const std::optional<fs::path> folder = CacheFolder();
  if (!folder) return Compile(context, device, source, options);
  const std::string identity = fmt::format("{}\n{}\n{}\n{}\n{}", device.getInfo<CL_DEVICE_NAME>(),
                                           device.getInfo<CL_DEVICE_VERSION>(),
                                           device.getInfo<CL_DRIVER_VERSION>(), options, source);
  const fs::path file = *folder / fmt::format("opencl-{:016x}", Hash(identity));
  if (std::optional<cl::Program> cached = Load(file, context, device, options)) return *cached;
  cl::Program program = Compile(context, device, source, options);
  Store(file, program);
  return program;
}

}  // namespace jebena::opencl
