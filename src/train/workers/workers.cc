#include "train/workers/workers.h"

#include <array>

#include "base/log.h"
#include "base/plug-in-loader.h"
#include "cudamatrix/profile-range.h"

namespace jebena {
namespace {

const DeviceCollectivePlugIn* TryToLoad(std::string_view name) {
  if (name.empty()) return nullptr;
  try {
    void* entry = LoadPlugIn(name, "JebenaDeviceCollectivePlugIn");
    return reinterpret_cast<decltype(&JebenaDeviceCollectivePlugIn)>(entry)();
  } catch (const Error& error) {
    Warn("The gradients go through the host, for lack of {}: {}", name, error.what());
    return nullptr;
  }
}

}  // namespace

const MpiPlugIn& LoadMpi() {
  void* entry = WithContext("MPI", [] { return LoadPlugIn("mpi", "JebenaMpiPlugIn"); });
  return *reinterpret_cast<decltype(&JebenaMpiPlugIn)>(entry)();
}

Workers::Workers(Backend& backend, Collective* hosts) : backend_(backend), hosts_(hosts) {
  if (size() == 1) return;
  const DeviceCollectivePlugIn* plug_in = TryToLoad(backend.CollectivePlugIn());
  std::array<double, 1> able = {plug_in != nullptr ? 1.0 : 0.0};
  Sum(able);
  if (plug_in != nullptr && able[0] == size()) devices_ = plug_in->Connect(backend, *hosts_);
  if (is_leader()) {
    Log("{} workers sum their gradients by {}", size(),
        devices_ ? backend.CollectivePlugIn() : "mpi");
  }
}

void Workers::Sum(std::span<double> values) {
  if (size() > 1) hosts_->AllReduce(values);
}

void Workers::Sum(const CuSubMatrix& values) {
  if (size() == 1 || values.empty()) return;
  const ProfileRange range(backend_, "all-reduce");
  if (devices_) return devices_->AllReduce(values);
  staging_.resize(Area(values));
  backend_.Download(values, staging_);
  hosts_->AllReduce(staging_);
  backend_.Upload(values, staging_);
}

void Workers::Average(const CuSubMatrix& values) {
  if (size() == 1) return;
  Sum(values);
  backend_.Run(op::Map{Functor::kDivide, values, {values, static_cast<float>(size())}});
}

void Workers::Barrier() {
  std::array<double, 1> nothing = {};
  Sum(nothing);
}

}  // namespace jebena
