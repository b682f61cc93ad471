#include "nnet/components/component.h"

namespace jebena {

class Distribute final : public ComponentOf<Distribute, WithTwoDims<WithoutPasses>> {
 public:
  static constexpr std::string_view kType = "DistributeComponent";
  static constexpr ComponentHelp kHelp = {
      "Of the K blocks of a row, the index x gets block x mod K of the input at x / K.",
      "input-dim! output-dim!"};

  [[nodiscard]] Traits GetTraits() const override { return {.spreads_over_x = true}; }
};

template <>
const Makers Family<Distribute>::kMakers = MakersOf<Distribute>();

}  // namespace jebena
