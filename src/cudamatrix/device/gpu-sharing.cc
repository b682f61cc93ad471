#include "cudamatrix/device/gpu-sharing.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <vector>

#include "base/random.h"

namespace jebena {
namespace {

// A slot is a name among Linux's abstract sockets: all users see it, it needs no file, and it ends
// with its process. Nothing listens there. False if another process has it.
bool LockSlot(const DeviceInfo& gpu, uint64_t slot) {
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("jebena-gpu-{:016x}-{}", DeriveSeed(0, gpu.identity), slot)
      .copy(&address.sun_path[1], sizeof(address.sun_path) - 1);
  const int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(holder, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) return true;
  const bool is_taken = errno == EADDRINUSE;
  close(holder);
  return !is_taken;
}

// The workers of one training share a GPU only if they must.
bool LockForTraining(const DeviceInfo& gpu) {
  const char* training = std::getenv("PMIX_NAMESPACE");
  return training == nullptr || LockSlot(gpu, DeriveSeed(0, training));
}

struct Offer {
  [[nodiscard]] double Score() const { return free_fraction / (jobs + 1) - (has_peer ? 1 : 0); }

  int index;
  double free_fraction;
  int jobs = 0;
  bool has_peer = false;  // Another worker of the same training.
};

}  // namespace

std::optional<int> TakeGpu(const DeviceFamily& family, std::span<const int> candidates) {
  const PlugIn& plug_in = family.plug_in();
  for (const int index : candidates) {
    if (plug_in.IsInUse(index)) return index;  // To look again could end a context that is in use.
  }
  std::vector<Offer> offers;
  for (const int index : candidates) {
    const std::optional<double> free_fraction = plug_in.Take(index);
    if (!free_fraction) continue;
    offers.push_back({index, *free_fraction});
    if (candidates.size() > 1) plug_in.Leave(index);
  }
  while (!offers.empty()) {
    const auto best = std::ranges::max_element(offers, {}, &Offer::Score);
    if (!LockSlot(family.devices()[best->index], best->jobs++)) continue;
    if (!best->has_peer && !LockForTraining(family.devices()[best->index])) {
      best->has_peer = true;
      continue;
    }
    if (plug_in.Take(best->index)) return best->index;
    offers.erase(best);
  }
  return std::nullopt;
}

}  // namespace jebena
