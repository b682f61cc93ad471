#include "nnet/components/registry.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace jebena {

constexpr std::array kFamilies = {
    &Family<class Affine>,
    &Family<class BackpropTruncation>,
    &Family<class BatchNorm>,
    &Family<class BlockAffine>,
    &Family<class Composite>,
    &Family<class Constant>,
    &Family<class Convolution>,
    &Family<class Distribute>,
    &Family<class Dropout>,
    &Family<class DropoutMask>,
    &Family<class ElementwiseProduct>,
    &Family<class GaussianSample>,
    &Family<class GeneralDropout>,
    &Family<class GlobalPooling>,
    &Family<class GruNonlinearity>,
    &Family<class LstmNonlinearity>,
    &Family<class Mask>,
    &Family<class NoOp>,
    &Family<class Normalize>,
    &Family<class PerElementScale>,
    &Family<class Pnorm>,
    &Family<class RectifiedLinear>,
    &Family<class RestrictedAttention>,
    &Family<class SpecAugmentTimeMask>,
    &Family<class StatisticsExtraction>,
    &Family<class Tdnn>,
    &Family<class TimeHeightConvolution>,
};

namespace {

Makers AllMakers() {
  Makers makers;
  for (const auto family : kFamilies) std::ranges::copy(family(), std::back_inserter(makers));
  return makers;
}

}  // namespace

std::unique_ptr<Component> MakeBlankComponent(std::string_view type) {
  for (const auto make : AllMakers()) {
    if (std::unique_ptr<Component> component = make(); component->Type() == type) return component;
  }
  throw Error("Jebena has no component type {}", Quote(type));
}

std::vector<std::string_view> ComponentTypes() {
  std::vector<std::string_view> types;
  for (const auto make : AllMakers()) types.push_back(make()->Type());
  std::ranges::sort(types);
  return types;
}

}  // namespace jebena
