#include "nnet/computer/device-network.h"

namespace jebena {

DeviceNetwork::DeviceNetwork(Backend& backend, Network network)
    : backend_(backend), network_(std::move(network)), flow_(network_), tensors_(backend) {
  for (NamedComponent& named : network_.components) {
    named.component->PrepareToRun(named.name);
    tensors_.AppendValues(*named.component);
  }
}

Network DeviceNetwork::Download() const {
  Network current = network_;
  for (int c = 0; c < num_components(); ++c) {
    Component& copy = *current.components[c].component;
    tensors_.DownloadParameters(c, copy);
    // A trip through float sums would cost a frozen variance some digits.
    if (!copy.GetTraits().statistics_frozen) tensors_.DownloadStatistics(c, copy);
  }
  return current;
}

}  // namespace jebena
