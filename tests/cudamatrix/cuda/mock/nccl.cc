// NCCL between the mock GPUs of several processes, which exchange files in the current folder.
#include <fmt/core.h>
#include <nccl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include "cudamatrix/cuda/mock/gpu.h"

// The names are NVIDIA's.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
using namespace jebena::mock;  // NOLINT(google-build-using-namespace)

struct ncclComm {
  [[nodiscard]] std::string File(int64_t call, int of_rank) const {
    return fmt::format("{}/{}.{}", folder, call, of_rank);
  }

  void Sum(const float* in, float* out, size_t count) {
    const auto bytes = static_cast<std::streamsize>(sizeof(float) * count);
    std::ofstream(File(-1, rank)).write(reinterpret_cast<const char*>(in), bytes);
    std::filesystem::rename(File(-1, rank), File(calls, rank));
    std::vector<float> sum(count);
    std::vector<float> term(count);
    for (int other = 0; other < ranks; ++other) {
      // Sleeping takes no time in the mock.
      while (!std::filesystem::exists(File(calls, other))) std::this_thread::yield();
      Demand(std::cmp_equal(std::filesystem::file_size(File(calls, other)), bytes),
             "all ranks must make the same calls");
      std::ifstream(File(calls, other)).read(reinterpret_cast<char*>(term.data()), bytes);
      for (size_t i = 0; i < count; ++i) sum[i] += term[i];
    }
    std::ranges::copy(sum, out);
    ++calls;
  }

  std::string folder;
  int ranks;
  int rank;
  int64_t calls = 0;
};

extern "C" {

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  return Call(__func__, [&] {
    *id = {"nccl.XXXXXX"};
    Demand(mkdtemp(id->internal) != nullptr, "the current folder must be writable");
  });
}

ncclResult_t ncclCommInitRank(ncclComm_t* communicator, int ranks, ncclUniqueId id, int rank) {
  return Call(__func__, [&] {
    Demand(std::filesystem::is_directory(id.internal), "all ranks must have the id of the first");
    Demand(rank >= 0 && rank < ranks, "a rank within the communicator");
    *communicator = new ncclComm{id.internal, ranks, rank};
  });
}

ncclResult_t ncclCommAbort(ncclComm_t communicator) {
  return Call(__func__, [&] { delete communicator; });
}

ncclResult_t ncclAllReduce(const void* in, void* out, size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm_t communicator, cudaStream_t stream) {
  return Call(__func__, [&] {
    Demand(type == ncclFloat && operation == ncclSum, "the mock sums floats");
    OnGpu(in, sizeof(float) * count);
    OnGpu(out, sizeof(float) * count);
    Submit(stream, {[=] {
             communicator->Sum(static_cast<const float*>(in), static_cast<float*>(out), count);
           }});
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
