#include "nnet/computer/device-network.h"

#include "nnet/components/tensors.h"
#include "nnet/network/edits.h"

namespace jebena {
namespace {

Network PreparedToRun(Network network) {
  for (NamedComponent& named : network.components) named.component->PrepareToRun(named.name);
  return network;
}

std::vector<Component*> ComponentsOf(const Network& network) {
  std::vector<Component*> components;
  for (const NamedComponent& named : network.components)
    components.push_back(named.component.get());
  return components;
}

}  // namespace

DeviceNetwork::DeviceNetwork(Device device, Network network)
    : device_(device),
      network_(PreparedToRun(std::move(network))),
      flow_(network_),
      tensors_(device.backend, ComponentsOf(network_), DeviceTensors::Contents::kValues) {
  network_ = WithoutParameters(std::move(network_));  // The components stay where they are.
}

Vector DeviceNetwork::UpdateSetting(float UpdateSettings::*setting) const {
  Vector values;
  for (const NamedComponent& named : network_.components) {
    values.push_back(named.component->IsTrained() ? *named.component->update().*setting : 0);
  }
  return values;
}

bool DeviceNetwork::HasTrainedStatistics() const {
  for (int c = 0; c < num_components(); ++c) {
    if (component(c).IsTrained() && !tensors_.statistics().Segment(c).empty()) return true;
  }
  return false;
}

void DeviceNetwork::SetDropoutProportion(float proportion) {
  jebena::SetDropoutProportion(network_, proportion);
}

DeviceTensors DeviceNetwork::ZeroGradient() const {
  return {backend(), ComponentsOf(network_), DeviceTensors::Contents::kZeroGradient};
}

Network DeviceNetwork::Download() const {
  Network current = network_;
  for (int c = 0; c < num_components(); ++c) tensors_.CopyBack(c, *current.components[c].component);
  return current;
}

}  // namespace jebena
