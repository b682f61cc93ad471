// What changed from one model of a training to a later one, for each trainable component.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cudamatrix/backend.h"
#include "nnet/network/network.h"

namespace jebena {

class Progress {
 public:
  // Throws unless the two have the same components, with the same shapes.
  Progress(Network old_network, Network new_network);

  // The length of each component's step, alone and over that of its old parameters.
  [[nodiscard]] DoubleVector Changes() const;
  [[nodiscard]] DoubleVector RelativeChanges() const;
  void LogParameterChanges() const;

  // Each component's part of the change in the objective on some examples: its step times the
  // gradient, which is taken at the middles of `segments` equal parts of the way.
  void LogObjectiveChanges(Device device, std::string_view examples, int segments) const;

 private:
  // `[ a:0.1 b:0.2 ]`, from one value per component.
  [[nodiscard]] std::string List(const DoubleVector& values) const;

  Network old_;
  Network new_;
  std::vector<Vector> step_;  // Per component, the new parameters minus the old.
};

}  // namespace jebena
