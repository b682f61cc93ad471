#pragma once

#include <span>

#include "nnet/components/pass.h"
#include "nnet/computer/device-network.h"

namespace jebena {

// The rows that one node gave a linear map.
struct LinearCall {
  int rows = 0;
  LiveRows live;
  CuTiledMatrix in;
  // Empty for filler rows: their derivative is zero, and so is their input where it has no tile.
  CuSubMatrix out_deriv;
};

// What backward passes add to: the derivative of the objective for each parameter. It starts at
// zero.
class Gradient {
 public:
  explicit Gradient(const DeviceNetwork& network);
  virtual ~Gradient() = default;

  [[nodiscard]] const DeviceTensors& tensors() const { return tensors_; }

  // Adds D'[X 1], with X the inputs and D the output derivatives of `calls`.
  virtual void AddLinear(int component, std::span<const LinearCall> calls);

 protected:
  [[nodiscard]] const DeviceNetwork& network() const { return network_; }

 private:
  const DeviceNetwork& network_;
  DeviceTensors tensors_;
};

}  // namespace jebena
