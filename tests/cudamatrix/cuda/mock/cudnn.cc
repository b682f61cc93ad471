// cuDNN's dropout. Tensor descriptors and the size of the reserve space are the real library's.
#include <cudnn.h>

#include <array>
#include <memory>
#include <set>

#include "base/random.h"
#include "cudamatrix/cuda/mock/cudnn-handle.h"

// The names are NVIDIA's.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
using namespace jebena::mock;  // NOLINT(google-build-using-namespace)

struct cudnnDropoutStruct {
  float proportion = 0;
  jebena::Random* states = nullptr;
};

namespace {

enum class Direction { kForward, kBackward };

std::set<const void*>& seeded_states = *new std::set<const void*>;
std::set<const void*>& drawn_masks = *new std::set<const void*>;

void Describe(cudnnDropoutDescriptor_t descriptor, float proportion, void* states, size_t bytes) {
  Demand(bytes >= sizeof(jebena::Random) && seeded_states.contains(OnGpu(states, bytes)),
         "the states must be large enough, and seeded");
  *descriptor = {proportion, static_cast<jebena::Random*>(states)};
}

size_t CountOf(cudnnTensorDescriptor_t tensor) {
  cudnnDataType_t type{};
  std::array<int, 4> dims{};
  std::array<int, 4> strides{};
  int rank = 0;
  cudnnGetTensorNdDescriptor(tensor, 4, &type, &rank, dims.data(), strides.data());
  Demand(rank == 4 && type == CUDNN_DATA_FLOAT && strides[0] == dims[1] * dims[2] * dims[3],
         "the mock takes packed floats in four dimensions");
  return size_t{1} * dims[0] * strides[0];
}

void Drop(Direction direction, cudnnHandle_t handle, cudnnDropoutStruct dropout,
          cudnnTensorDescriptor_t of_in, const void* in, cudnnTensorDescriptor_t of_out, void* out,
          void* reserve, size_t reserve_bytes) {
  const size_t count = CountOf(of_in);
  size_t needed = 0;
  cudnnDropoutGetReserveSpaceSize(of_in, &needed);
  Demand(CountOf(of_out) == count && reserve_bytes >= needed, "the sizes must agree");
  Demand(dropout.proportion >= 0 && dropout.proportion < 1, "it divides by 1 - dropout");
  if (direction == Direction::kForward) drawn_masks.insert(reserve);
  Demand(drawn_masks.contains(reserve), "backward needs the reserve space of a forward call");
  const bool is_wrong =
      IsWrong(direction == Direction::kForward ? "cudnnDropoutForward" : "cudnnDropoutBackward");
  const auto run = [=] {
    auto* bits = static_cast<uint8_t*>(reserve);
    for (size_t i = 0; i < count; ++i) {
      const auto bit = static_cast<uint8_t>(1 << i % 8);
      if (direction == Direction::kForward) {
        bits[i / 8] |= bit;
        if (dropout.states->Chance(dropout.proportion)) bits[i / 8] ^= bit;
      }
      const float kept = static_cast<const float*>(in)[i] / (1 - dropout.proportion);
      static_cast<float*>(out)[i] = (bits[i / 8] & bit) != 0 ? kept : 0;
    }
    if (is_wrong) Spoil(*static_cast<float*>(out));
  };
  Submit(handle->stream, {run,
                          {OnGpu(in, sizeof(float) * count), OnGpu(out, sizeof(float) * count),
                           OnGpu(reserve, reserve_bytes), OnGpu(dropout.states, 1)},
                          nullptr,
                          0,
                          true});
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  return Call(__func__, [&] { *handle = new cudnnContext; });
}
cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  return Call(__func__, [&] { delete handle; });
}
cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  return Call(__func__, [&] { handle->stream = stream; });
}

cudnnStatus_t cudnnCreateDropoutDescriptor(cudnnDropoutDescriptor_t* descriptor) {
  return Call(__func__, [&] { *descriptor = new cudnnDropoutStruct; });
}
cudnnStatus_t cudnnDestroyDropoutDescriptor(cudnnDropoutDescriptor_t descriptor) {
  return Call(__func__, [&] {
    if (descriptor->states != nullptr) OnGpu(descriptor->states, 1);
    delete descriptor;
  });
}
cudnnStatus_t cudnnDropoutGetStatesSize(cudnnHandle_t /*handle*/, size_t* bytes) {
  return Call(__func__, [&] { *bytes = sizeof(jebena::Random); });
}
cudnnStatus_t cudnnSetDropoutDescriptor(cudnnDropoutDescriptor_t descriptor, cudnnHandle_t handle,
                                        float proportion, void* states, size_t bytes,
                                        unsigned long long seed) {
  return Call(__func__, [&] {
    seeded_states.insert(states);
    Describe(descriptor, proportion, states, bytes);
    // Not the masks of the Philox kernel.
    Submit(handle->stream, {[at = descriptor->states, seed] { std::construct_at(at, ~seed); }});
  });
}
cudnnStatus_t cudnnRestoreDropoutDescriptor(cudnnDropoutDescriptor_t descriptor,
                                            cudnnHandle_t /*handle*/, float proportion,
                                            void* states, size_t bytes,
                                            unsigned long long /*seed*/) {
  return Call(__func__, [&] { Describe(descriptor, proportion, states, bytes); });
}

cudnnStatus_t cudnnDropoutForward(cudnnHandle_t handle, cudnnDropoutDescriptor_t descriptor,
                                  cudnnTensorDescriptor_t of_x, const void* x,
                                  cudnnTensorDescriptor_t of_y, void* y, void* mask, size_t bytes) {
  return Call(__func__, [&] {
    Drop(Direction::kForward, handle, *descriptor, of_x, x, of_y, y, mask, bytes);
  });
}
cudnnStatus_t cudnnDropoutBackward(cudnnHandle_t handle, cudnnDropoutDescriptor_t descriptor,
                                   cudnnTensorDescriptor_t of_dy, const void* dy,
                                   cudnnTensorDescriptor_t of_dx, void* dx, void* mask,
                                   size_t bytes) {
  return Call(__func__, [&] {
    Drop(Direction::kBackward, handle, *descriptor, of_dy, dy, of_dx, dx, mask, bytes);
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
