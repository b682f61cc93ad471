#include "nnet/components/component.h"

namespace jebena {

// Spreads the K blocks of a row over K values of x. The plan does that by itself.
class Distribute final : public ComponentOf<Distribute, WithTwoDims<WithoutPasses>> {
 public:
  static constexpr std::string_view kType = "DistributeComponent";

  [[nodiscard]] Traits GetTraits() const override { return {.spreads_over_x = true}; }
};

template <>
const Makers Family<Distribute>::kMakers = MakersOf<Distribute>();

}  // namespace jebena
