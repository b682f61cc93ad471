#pragma once

#include "nnet/components/device-tensors.h"
#include "nnet/network/network.h"
#include "nnet/plan/dataflow.h"

namespace jebena {

// A network that is ready to run: its tensors are on a device, and its modes and all settings but
// dropout are fixed.
class DeviceNetwork {
 public:
  DeviceNetwork(Device device, Network network);
  DeviceNetwork(const DeviceNetwork&) = delete;
  DeviceNetwork& operator=(const DeviceNetwork&) = delete;

  [[nodiscard]] Backend& backend() const { return device_.backend; }
  [[nodiscard]] Precision precision() const { return device_.precision; }
  // Its parameters have their shapes, but not their values, which are on the device.
  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Dataflow& flow() const { return flow_; }
  [[nodiscard]] const DeviceTensors& tensors() const { return tensors_; }

  [[nodiscard]] const Component& component(int number) const {
    return *network_.components[number].component;
  }
  [[nodiscard]] int num_components() const { return static_cast<int>(network_.components.size()); }

  // Per component; 0 for one that is not trained.
  [[nodiscard]] Vector UpdateSetting(float UpdateSettings::*setting) const;
  // Those of a trained component, such as a recurrent cell, travel with the gradient.
  [[nodiscard]] bool HasTrainedStatistics() const;

  void SetDropoutProportion(float proportion);

  [[nodiscard]] DeviceTensors ZeroGradient() const;

  // The network with the parameters and statistics that it has now.
  [[nodiscard]] Network Download() const;

 private:
  Device device_;
  Network network_;
  Dataflow flow_;
  DeviceTensors tensors_;
};

}  // namespace jebena
