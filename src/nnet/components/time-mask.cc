#include <algorithm>
#include <numeric>

#include "base/limits.h"
#include "base/random.h"
#include "nnet/components/component.h"
#include "nnet/components/options.h"
#include "nnet/components/pass.h"

namespace jebena {

class SpecAugmentTimeMask final : public ComponentOf<SpecAugmentTimeMask, WithDim> {
 public:
  static constexpr std::string_view kType = "SpecAugmentTimeMaskComponent";
  static constexpr ComponentHelp kHelp = {
      "Zeroes random runs of frames, and does not rescale the rest.",
      "dim! zeroed-proportion=0.25 time-mask-max-frames=10 test-mode=false"};

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Setting("ZeroedProportion", "zeroed-proportion", proportion_, 0.25);
    field.Setting("TimeMaskMaxFrames", "time-mask-max-frames", longest_zeroed_, 10);
    field.Setting("TestMode", "test-mode", test_mode_, false, Stored::kAsFlag);
  }

  void Validate() override {
    RequireDim("dim", dim_);
    RequireProportion("zeroed-proportion", proportion_);
    Require(longest_zeroed_ > 1, "time-mask-max-frames must be above 1, found {}", longest_zeroed_);
  }

  [[nodiscard]] Traits GetTraits() const override { return {.in_place = true, .is_random = true}; }

  void Forward(const ForwardPass& pass) const override {
    if (DrawsMask()) pass.memo.Assign(DrawMask(pass));
    Apply(pass, pass.out, pass.in());
  }

  void Backward(const BackwardPass& pass) const override {
    Apply(pass, pass.in_deriv(), pass.out_deriv);
  }

 private:
  [[nodiscard]] bool DrawsMask() const { return !test_mode_ && proportion_ > 0; }

  // Kept and zeroed runs take turns.
  [[nodiscard]] Matrix DrawMask(const Pass& pass) const {
    std::vector<int> by_time(pass.slots.size());
    std::iota(by_time.begin(), by_time.end(), 0);
    std::ranges::stable_sort(by_time, {}, [&](int slot) { return pass.slots[slot].t; });
    const float balanced = static_cast<float>(longest_zeroed_) * (1 - proportion_) / proportion_;
    const auto longest_kept = static_cast<int>(std::clamp<float>(balanced, 1, kMaxTime));

    Matrix mask(pass.out.rows(), 1);
    for (int n = 0; n < pass.sequences; ++n) {
      Random random(DeriveSeed(pass.seed, n));
      bool keeps = !random.Chance(proportion_);  // Of the run before the first.
      int left = 0;
      for (const int slot : by_time) {
        if (left == 0) {
          keeps = !keeps;
          left = random.Integer(1, keeps ? longest_kept : longest_zeroed_);
        }
        mask(slot * pass.sequences + n, 0) = keeps ? 1 : 0;
        --left;
      }
    }
    return mask;
  }

  void Apply(const Pass& pass, const CuSubMatrix& out, const CuSubMatrix& in) const {
    pass.backend.Run(op::Copy(out, in));
    if (DrawsMask()) pass.backend.Run(op::ZeroRows{out, pass.memo.view()});
  }

  float proportion_ = 0;
  int longest_zeroed_ = 0;
  bool test_mode_ = false;
};

template <>
const Makers Family<SpecAugmentTimeMask>::kMakers = MakersOf<SpecAugmentTimeMask>();

}  // namespace jebena
