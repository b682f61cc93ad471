#pragma once

#include "nnet/components/gradient-pass.h"
#include "nnet/computer/device-network.h"

namespace jebena {

// What backward passes add to: the derivative of the objective for each parameter, and the
// statistics that travel with it. It starts at zero.
class Gradient {
 public:
  explicit Gradient(const DeviceNetwork& network) : tensors_(network.ZeroGradient()) {}
  virtual ~Gradient() = default;

  [[nodiscard]] const DeviceTensors& tensors() const { return tensors_; }

  // Null for the plain gradient.
  virtual Preconditioners* preconditioners() { return nullptr; }

 private:
  DeviceTensors tensors_;
};

}  // namespace jebena
