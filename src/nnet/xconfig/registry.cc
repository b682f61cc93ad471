#include "nnet/xconfig/registry.h"

#include <algorithm>

#include "base/text.h"

namespace jebena::xconfig {

const std::vector<LayerType>& LayerTypes() {
  static const std::vector<LayerType> types = [] {
    std::vector<LayerType> all;
    for (const auto family : {InputAndOutputLayers, SingleComponentLayers, FeatureLayers,
                              FeedForwardLayers, ConvolutionLayers, RecurrentLayers,
                              TransformerLayers, CombiningLayers, LayersBeyondKaldi}) {
      for (LayerType& type : family()) all.push_back(std::move(type));
    }
    return all;
  }();
  return types;
}

const LayerType* FindLayerType(std::string_view name) {
  for (const LayerType& type : LayerTypes()) {
    if (std::ranges::count(Words(type.names), name) > 0) return &type;
  }
  return nullptr;
}

}  // namespace jebena::xconfig
