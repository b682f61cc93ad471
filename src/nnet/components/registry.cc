#include "nnet/components/registry.h"

#include <array>

#include "base/text.h"

namespace jebena {

constexpr std::array kMakers = {
    &Make<class Affine>,
    &Make<class BatchNorm>,
    &Make<class Dropout>,
    &Make<class FixedAffine>,
    &Make<class GeneralDropout>,
    &Make<class Linear>,
    &Make<class LogSoftmax>,
    &Make<class NaturalGradientAffine>,
    &Make<class NoOp>,
    &Make<class Normalize>,
    &Make<class RectifiedLinear>,
    &Make<class Sigmoid>,
    &Make<class Softmax>,
    &Make<class Tanh>,
    &Make<class Tdnn>,
};

std::unique_ptr<Component> MakeBlankComponent(std::string_view type) {
  for (const auto make : kMakers) {
    if (std::unique_ptr<Component> component = make(); component->Type() == type) return component;
  }
  throw Error("Jebena has no component type {}", Quote(type));
}

std::vector<std::string_view> ComponentTypes() {
  std::vector<std::string_view> types;
  types.reserve(kMakers.size());
  for (const auto make : kMakers) types.push_back(make()->Type());
  return types;
}

}  // namespace jebena
