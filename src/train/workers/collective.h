// What the plug-ins offer a training of several workers. All workers make the same calls, in the
// same order, and get the same bits.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cudamatrix/backend.h"

namespace jebena {

// Between the hosts' memories.
class Collective {
 public:
  virtual ~Collective() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  // In place. Terms are added in the order of the ranks, so that a model's bytes do not depend on
  // where those run.
  virtual void AllReduce(std::span<float> values) = 0;
  virtual void AllReduce(std::span<double> values) = 0;
  // From rank 0.
  virtual void Broadcast(std::span<std::byte> bytes) = 0;
};

// Between the devices' memories, in the order of the back end's queue.
class DeviceCollective {
 public:
  virtual ~DeviceCollective() = default;

  // In place. The rows must have no gaps between them.
  virtual void AllReduce(const CuSubMatrix& values) = 0;
};

class MpiPlugIn {
 public:
  virtual ~MpiPlugIn() = default;

  // For a process that srun, mpirun or RunLocally() has started.
  [[nodiscard]] virtual std::unique_ptr<Collective> Join() const = 0;

  // Starts this program so many times, with these arguments, and passes SIGTERM on to all. Returns
  // 0, or the status of the first that fails, and kills the others. Throws if a signal kills one.
  [[nodiscard]] virtual int RunLocally(int workers,
                                       const std::vector<std::string>& command) const = 0;
};

class DeviceCollectivePlugIn {
 public:
  virtual ~DeviceCollectivePlugIn() = default;

  // Null on all workers, with a warning, if any of them cannot take part.
  [[nodiscard]] virtual std::unique_ptr<DeviceCollective> Connect(Backend& backend,
                                                                  Collective& hosts) const = 0;
};

}  // namespace jebena

// The one symbol that is looked up in each.
extern "C" const jebena::MpiPlugIn* JebenaMpiPlugIn();
extern "C" const jebena::DeviceCollectivePlugIn* JebenaDeviceCollectivePlugIn();
