#include "cudamatrix/cu-rand.h"
#include "nnet/components/component.h"
#include "nnet/components/options.h"
#include "nnet/components/pass.h"

namespace jebena {

class Dropout final : public ComponentOf<Dropout, WithDim> {
 public:
  static constexpr std::string_view kType = "DropoutComponent";
  static constexpr ComponentHelp kHelp = {
      "Zeroes each element, or each row, with probability p. Training does not rescale the rest; "
      "test mode multiplies by 1 - p instead.",
      "dim! dropout-proportion! dropout-per-frame=false test-mode=false"};

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Required("DropoutProportion", "dropout-proportion", proportion_);
    field.Setting("DropoutPerFrame", "dropout-per-frame", per_frame_, false);
    field.Setting("TestMode", "test-mode", test_mode_, false);
  }

  void Validate() override {
    RequireDim("dim", dim_);
    RequireProportion("dropout-proportion", proportion_);
  }

  [[nodiscard]] Traits GetTraits() const override { return {.in_place = true, .is_random = true}; }

  void Forward(const ForwardPass& pass) const override {
    if (!DrawsMask()) return pass.backend.Run(op::Copy(pass.out, pass.in(), 1 - proportion_));
    const CuSubMatrix memo = pass.memo.Resize(pass.out.rows(), per_frame_ ? 1 : dim_);
    if (per_frame_) {
      CuRand(pass.backend, pass.seed).Mask(memo, proportion_, 1);
      pass.backend.Run(op::MultiplyAdd(pass.out, pass.in(), memo));
    } else {
      pass.backend.Run(op::Dropout{pass.out, pass.in(), memo, proportion_, pass.seed});
    }
  }

  void Backward(const BackwardPass& pass) const override {
    const CuSubMatrix& out = pass.in_deriv();
    if (!DrawsMask()) return pass.backend.Run(op::Copy(out, pass.out_deriv, 1 - proportion_));
    const CuSubMatrix memo = pass.memo.view();
    per_frame_ ? pass.backend.Run(op::MultiplyAdd(out, pass.out_deriv, memo))
               : pass.backend.Run(op::DropoutBackward{out, pass.out_deriv, memo, proportion_});
  }

 private:
  [[nodiscard]] bool DrawsMask() const { return !test_mode_ && proportion_ > 0; }

  float proportion_ = 0;
  bool per_frame_ = false;
  bool test_mode_ = false;
};

template <>
const Makers Family<Dropout>::kMakers = MakersOf<Dropout>();

}  // namespace jebena
