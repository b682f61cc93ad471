// All-reduce between NVIDIA GPUs, on the back end's own stream. Its calls have run only on a mock.
#include <nccl.h>

#include <array>

#include "cudamatrix/cuda/cuda-backend.h"
#include "cudamatrix/cuda/stream.h"
#include "train/workers/collective.h"

namespace jebena::cuda {

template <>
std::string Explain(ncclResult_t status) {
  return fmt::format("NCCL: {}; NCCL_DEBUG=WARN says more", ncclGetErrorString(status));
}

namespace {

// Unlike ncclCommDestroy, it never waits for a worker that is gone.
using Communicator = Owned<ncclComm_t, ncclCommAbort>;

class NcclCollective final : public DeviceCollective {
 public:
  NcclCollective(Stream& stream, Communicator communicator)
      : stream_(stream), communicator_(std::move(communicator)) {}

  void AllReduce(const CuSubMatrix& values) override {
    JEBENA_CHECK(values.IsPlain() && values.stride() == values.cols());
    Check(ncclAllReduce(AddressOf(values), AddressOf(values), Area(values), ncclFloat, ncclSum,
                        communicator_.get(), stream_.Flushed()),
          "sum the workers' gradients");
  }

 private:
  Stream& stream_;
  Communicator communicator_;
};

class NcclPlugIn final : public DeviceCollectivePlugIn {
 public:
  // NCCL refuses workers that share a GPU.
  [[nodiscard]] std::unique_ptr<DeviceCollective> Connect(Backend& backend,
                                                          Collective& hosts) const override {
    const auto all_succeeded = [&](ncclResult_t status) {
      if (status != ncclSuccess) Warn("The gradients go through the host: {}", Explain(status));
      std::array<double, 1> failures = {status != ncclSuccess ? 1.0 : 0.0};
      hosts.AllReduce(failures);
      return failures[0] == 0;
    };
    ncclUniqueId id{};
    if (!all_succeeded(hosts.rank() == 0 ? ncclGetUniqueId(&id) : ncclSuccess)) return nullptr;
    hosts.Broadcast(std::as_writable_bytes(std::span(&id, 1)));

    ncclComm_t handle = nullptr;
    const ncclResult_t status = ncclCommInitRank(&handle, hosts.size(), id, hosts.rank());
    Communicator communicator(status == ncclSuccess ? handle : nullptr);
    if (!all_succeeded(status)) return nullptr;
    return std::make_unique<NcclCollective>(StreamOf(backend), std::move(communicator));
  }
};

}  // namespace
}  // namespace jebena::cuda

const jebena::DeviceCollectivePlugIn* JebenaDeviceCollectivePlugIn() {
  static const jebena::cuda::NcclPlugIn plug_in;
  return &plug_in;
}
