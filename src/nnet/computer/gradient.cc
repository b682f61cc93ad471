#include "nnet/computer/gradient.h"

#include "nnet/components/linear-map.h"

namespace jebena {

Gradient::Gradient(const DeviceNetwork& network) : network_(network), tensors_(network.backend()) {
  for (const NamedComponent& named : network.network().components) {
    tensors_.AppendZeros(*named.component);
  }
}

void Gradient::AddLinear(int component, std::span<const LinearCall> calls) {
  const auto& map = dynamic_cast<const LinearMap&>(network_.component(component));
  for (const LinearCall& call : calls) {
    if (call.out_deriv.empty()) continue;
    AddTransposedProduct(network_.backend(), tensors_.Of(map.weights()), call.out_deriv, call.in);
    if (map.bias().empty()) continue;
    network_.backend().Run(op::AddColumnSums{tensors_.Of(map.bias()), call.out_deriv});
  }
}

}  // namespace jebena
