// cuRAND's device generator, on the real library's host generator.
#include <curand.h>
#include <dlfcn.h>

#include <algorithm>

#include "cudamatrix/cuda/mock/gpu.h"

// The names are NVIDIA's.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
using namespace jebena::mock;  // NOLINT(google-build-using-namespace)

namespace {

cudaStream_t generator_stream = nullptr;

}  // namespace

extern "C" {

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return Call(__func__, [&] {
    Demand(curandCreateGeneratorHost(generator, type) == CURAND_STATUS_SUCCESS, "a known type");
  });
}

curandStatus_t curandSetStream(curandGenerator_t /*generator*/, cudaStream_t stream) {
  return Call(__func__, [&] { generator_stream = stream; });
}

// A graph would repeat its numbers, so it counts as forbidden during a capture.
curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out, size_t count) {
  return Call(__func__, [&] {
    static const auto real = reinterpret_cast<decltype(&curandGenerateUniform)>(
        dlsym(RTLD_NEXT, "curandGenerateUniform"));
    std::vector<float> values(count);
    Demand(real(generator, values.data(), count) == CURAND_STATUS_SUCCESS, "a valid generator");
    if (IsWrong("curandGenerateUniform")) Spoil(values.back());
    OnGpu(out, sizeof(float) * count);
    Submit(generator_stream, {[values, out] { std::copy(values.begin(), values.end(), out); }});
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
