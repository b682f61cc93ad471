#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

// Zeroes each element, or each row, with probability p. Training does not rescale the rest; test
// mode multiplies by 1 - p instead.
class Dropout final : public ComponentOf<Dropout> {
 public:
  static constexpr std::string_view kType = "DropoutComponent";

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Required("DropoutProportion", "dropout-proportion", proportion_);
    field.Setting("DropoutPerFrame", "dropout-per-frame", per_frame_, false);
    field.Setting("TestMode", "test-mode", test_mode_, false);
  }

  void Validate() override {
    RequireDim("dim", dim_);
    Require(proportion_ >= 0 && proportion_ <= 1,
            "dropout-proportion must be from 0 to 1, found {}", proportion_);
  }

  [[nodiscard]] int InputDim() const override { return dim_; }
  [[nodiscard]] Traits GetTraits() const override { return {.in_place = true, .is_random = true}; }

  void Forward(const ForwardPass& pass) const override {
    if (DrawsMask()) {
      pass.backend.Run(
          op::RandomMask{.out = pass.memo.Resize(pass.out.rows(), per_frame_ ? 1 : dim_),
                         .seed = pass.seed,
                         .threshold = proportion_,
                         .base = 1});
    }
    Apply(pass, pass.out, pass.in());
  }

  void Backward(const BackwardPass& pass) const override {
    Apply(pass, pass.in_deriv(), pass.out_deriv);
  }

 private:
  [[nodiscard]] bool DrawsMask() const { return !test_mode_ && proportion_ > 0; }

  void Apply(const Pass& pass, const CuSubMatrix& out, const CuSubMatrix& in) const {
    DrawsMask() ? pass.backend.Run(op::MultiplyAdd{out, in, pass.memo.view()})
                : pass.backend.Run(op::Copy{out, in, 1 - proportion_});
  }

  int dim_ = 0;
  float proportion_ = 0;
  bool per_frame_ = false;
  bool test_mode_ = false;
};

template <>
std::unique_ptr<Component> Make<Dropout>() {
  return std::make_unique<Dropout>();
}

}  // namespace jebena
