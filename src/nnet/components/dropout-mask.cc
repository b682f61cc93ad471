#include "base/random.h"
#include "nnet/components/component.h"
#include "nnet/components/options.h"
#include "nnet/components/pass.h"

namespace jebena {

class DropoutMask final : public ComponentOf<DropoutMask, WithDim> {
 public:
  static constexpr std::string_view kType = "DropoutMaskComponent";
  static constexpr ComponentHelp kHelp = {
      "Gives a random mask, such as an LSTM takes for its gates, and needs no input. With 2 or 3 "
      "columns, the first two are dropped together as seldom as the proportion allows.",
      "output-dim! dropout-proportion=0.5 continuous=false test-mode=false"};

  void Fields(const FieldVisitor& field) override {
    field.Required("OutputDim", "output-dim", dim_);
    field.Setting("DropoutProportion", "dropout-proportion", proportion_, 0.5);
    field.Setting("TestMode", "test-mode", test_mode_, false);
    field.Setting("Continuous", "continuous", continuous_, false, Stored::kAsFlag);
  }

  void Validate() override {
    RequireDim("output-dim", dim_);
    RequireProportion("dropout-proportion", proportion_);
  }

  [[nodiscard]] Traits GetTraits() const override {
    return {.ignores_input = true, .is_random = true};
  }

  void Forward(const ForwardPass& pass) const override {
    Backend& backend = pass.backend;
    const float p = proportion_;
    if (test_mode_ || p == 0) return backend.Run(op::Fill(pass.out, continuous_ ? 1 : 1 - p));
    if (continuous_) return backend.Run(op::RandomMask{pass.out, pass.seed, 0, 1 - 2 * p, 4 * p});
    backend.Run(op::RandomMask{pass.out, pass.seed, p, 1});
    if (dim_ != 2 && dim_ != 3) return;
    // One draw u serves the input gate, as u > p, and the forget gate, as u <= 1 - p, so that a
    // cell does not lose both.
    const uint64_t shared = DeriveSeed(pass.seed, "gates");
    backend.Run(op::RandomMask{pass.out.Cols(0, 1), shared, p, 1});
    backend.Run(op::RandomMask{pass.out.Cols(1, 1), shared, 1 - p, -1});
    backend.Run(op::Increase(pass.out.Cols(1, 1), 1));
  }

  void Backward(const BackwardPass& /*pass*/) const override {}

 private:
  float proportion_ = 0;
  bool test_mode_ = false;
  bool continuous_ = false;
};

template <>
const Makers Family<DropoutMask>::kMakers = MakersOf<DropoutMask>();

}  // namespace jebena
