#include "nnet/components/options.h"

#include <type_traits>

#include "base/integers.h"
#include "base/limits.h"
#include "matrix/matrix-codec.h"
#include "nnet/components/component.h"

namespace jebena {

int GetDim(ConfigLine& config, std::string_view option) {
  const auto dim = config.Get<int>(option);
  RequireDim(option, dim);
  return dim;
}

template <class Tensor>
std::optional<Tensor> FindTensor(ConfigLine& config, std::string_view option) {
  const std::optional<std::string> name = config.Find<std::string>(option);
  if (!name) return std::nullopt;
  CheckNameFromFile(*name);
  auto tensor = ReadObject<Tensor>(*name);
  Require(!tensor.empty(), "{}: it is empty", *name);
  WithContext(*name, [&] {
    if constexpr (std::is_same_v<Tensor, Vector>) {
      RequireFinite({1, Size(tensor), tensor});
    } else {
      RequireFinite(tensor);
    }
  });
  return tensor;
}

template std::optional<Vector> FindTensor(ConfigLine&, std::string_view);
template std::optional<Matrix> FindTensor(ConfigLine&, std::string_view);

void RequireProportion(std::string_view option, float value) {
  Require(value >= 0 && value <= 1, "{} must be from 0 to 1, found {}", option, value);
}

void RequireValid(const Preconditioning& settings) {
  Require(settings.rank > 0, "a rank of natural gradient must be positive, found {}",
          settings.rank);
  Require(settings.alpha >= 0, "alpha cannot be negative");
  Require(settings.num_samples_history > 0 && settings.update_period > 0,
          "num-samples-history and update-period must be positive");
}

int ProductOfDims(std::string_view what, std::initializer_list<int> factors) {
  double product = 1;
  for (const int factor : factors) product *= factor;
  Require(product <= kMaxDim, "{} would have {:.0f} columns; the limit is {}", what, product,
          kMaxDim);
  return static_cast<int>(product);
}

}  // namespace jebena
