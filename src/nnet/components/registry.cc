#include "nnet/components/registry.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace jebena {

constexpr std::array kFamilies = {
    &Family<class Affine>::kMakers,
    &Family<class BackpropTruncation>::kMakers,
    &Family<class BatchNorm>::kMakers,
    &Family<class BlockAffine>::kMakers,
    &Family<class Composite>::kMakers,
    &Family<class Constant>::kMakers,
    &Family<class Convolution>::kMakers,
    &Family<class Cosine>::kMakers,
    &Family<class Distribute>::kMakers,
    &Family<class Dropout>::kMakers,
    &Family<class DropoutMask>::kMakers,
    &Family<class ElementwiseProduct>::kMakers,
    &Family<class GaussianSample>::kMakers,
    &Family<class GeneralDropout>::kMakers,
    &Family<class GlobalPooling>::kMakers,
    &Family<class GruNonlinearity>::kMakers,
    &Family<class LayerNorm>::kMakers,
    &Family<class LstmNonlinearity>::kMakers,
    &Family<class Mask>::kMakers,
    &Family<class NoOp>::kMakers,
    &Family<class Normalize>::kMakers,
    &Family<class PerElementScale>::kMakers,
    &Family<class Pnorm>::kMakers,
    &Family<class RectifiedLinear>::kMakers,
    &Family<class RestrictedAttention>::kMakers,
    &Family<class SelfAttention>::kMakers,
    &Family<class SpecAugmentTimeMask>::kMakers,
    &Family<class StatisticsExtraction>::kMakers,
    &Family<class Tdnn>::kMakers,
    &Family<class TimeConvolution>::kMakers,
    &Family<class TimeHeightConvolution>::kMakers,
};

std::unique_ptr<Component> MakeBlankComponent(std::string_view type) {
  for (const Makers* family : kFamilies) {
    for (const auto make : *family) {
      if (auto component = make(); component->Type() == type) return component;
    }
  }
  throw Error("Jebena has no component type {}", Quote(type));
}

std::vector<std::string_view> ComponentTypes() {
  std::vector<std::string_view> types;
  for (const Makers* family : kFamilies) {
    for (const auto make : *family) types.push_back(make()->Type());
  }
  std::ranges::sort(types);
  return types;
}

std::string AllOptionsOf(const Component& component) {
  std::string options(component.Help().options);
  // A composite leaves them to its members.
  if (component.update() && component.Type() != "CompositeComponent") {
    options += " learning-rate=0.001 learning-rate-factor=1 max-change=0 l2-regularize=0";
  }
  return options;
}

}  // namespace jebena
