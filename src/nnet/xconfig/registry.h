// Every type of layer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jebena::xconfig {

class Layer;

struct LayerType {
  std::string_view names;    // Several, if the steps of the layer follow from its name.
  std::string_view meaning;  // For nnet-types and the manual.
  std::string options;       // As LayerOptions takes them, apart from name, input and frozen.
  void (*expand)(Layer&) = nullptr;
  bool has_input = true;
};

// Each family has a file.
std::vector<LayerType> InputAndOutputLayers();
std::vector<LayerType> SingleComponentLayers();
std::vector<LayerType> FeatureLayers();
std::vector<LayerType> FeedForwardLayers();
std::vector<LayerType> ConvolutionLayers();
std::vector<LayerType> RecurrentLayers();
std::vector<LayerType> TransformerLayers();
std::vector<LayerType> CombiningLayers();
std::vector<LayerType> LayersBeyondKaldi();

const std::vector<LayerType>& LayerTypes();

// Null if there is none.
const LayerType* FindLayerType(std::string_view name);

}  // namespace jebena::xconfig
