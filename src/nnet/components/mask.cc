#include <array>

#include "nnet/components/choice.h"
#include "nnet/components/component.h"
#include "nnet/config-line.h"

namespace jebena {

class Mask final : public ComponentOf<Mask, WithoutPasses> {
 public:
  static constexpr std::string_view kType = "MaskComponent";
  static constexpr ComponentHelp kHelp = {
      "y = x. Above it, masked rows are left out (state=active), or are computed from zeros "
      "(state=passthrough). Kaldi cannot read it.",
      "dim! state!"};

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Required<SelfStored>("State", "", state_);
  }

  void Initialize(ConfigLine& config, Initializer& /*initializer*/) override {
    state_.Choose(config.Get<std::string>("state"));
  }
  void Validate() override { RequireDim("dim", dim_); }

  [[nodiscard]] std::string Details() const override { return state_.Describe(); }
  [[nodiscard]] int InputDim() const override { return dim_; }
  [[nodiscard]] Traits GetTraits() const override {
    return {.sets_mask_state = static_cast<MaskState>(state_.number())};
  }

 private:
  static constexpr std::array<std::string_view, 2> kStates = {"active", "passthrough"};

  int dim_ = 0;
  Choice state_{"state", kStates};
};

template <>
const Makers Family<Mask>::kMakers = MakersOf<Mask>();

}  // namespace jebena
