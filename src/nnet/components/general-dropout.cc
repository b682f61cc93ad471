#include <algorithm>
#include <cmath>
#include <vector>

#include "base/integers.h"
#include "base/random.h"
#include "cudamatrix/cu-rand.h"
#include "nnet/components/component.h"
#include "nnet/components/options.h"
#include "nnet/components/pass.h"

namespace jebena {

class GeneralDropout final : public ComponentOf<GeneralDropout, WithDim> {
 public:
  static constexpr std::string_view kType = "GeneralDropoutComponent";
  static constexpr ComponentHelp kHelp = {
      "Multiplies by a random mask of mean 1 that is shared by a sequence's frames, or by those "
      "of each time-period, and by all blocks. For SpecAugment the mask zeroes bands of "
      "frequencies instead.",
      "dim! block-dim=dim time-period=0 dropout-proportion=0.5 continuous=false test-mode=false "
      "specaugment-max-proportion=0 specaugment-max-regions=1"};

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Setting("BlockDim", "block-dim", block_dim_, dim_);
    field.Setting("TimePeriod", "time-period", time_period_, 0);
    field.Setting("DropoutProportion", "dropout-proportion", proportion_, 0.5);
    field.Setting("SpecAugmentMaxProportion", "specaugment-max-proportion", max_zeroed_, 0,
                  Stored::kUnlessDefault);
    field.Setting("SpecAugmentMaxRegions", "specaugment-max-regions", max_regions_, 1,
                  Stored::kUnlessDefault);
    field.Setting("TestMode", "test-mode", test_mode_, false, Stored::kAsFlag);
    field.Setting("Continuous", "continuous", continuous_, false, Stored::kAsFlag);
  }

  void Validate() override {
    RequireBlockDim(block_dim_, dim_);
    Require(time_period_ >= 0, "time-period cannot be negative");
    RequireProportion("dropout-proportion", proportion_);
    RequireProportion("specaugment-max-proportion", max_zeroed_);
    constexpr int kMostRegions = 1000;  // Each costs time in every mask.
    Require(max_regions_ >= 1 && max_regions_ <= kMostRegions,
            "specaugment-max-regions must be from 1 to {}, found {}", kMostRegions, max_regions_);
    Require(max_zeroed_ == 0 || !continuous_, "SpecAugment cannot be continuous");
    if (max_zeroed_ == 0) max_regions_ = 1;  // Files cannot hold it alone.
  }

  [[nodiscard]] Traits GetTraits() const override {
    // Whatever the proportion is now, since plans outlast its schedule.
    const bool is_fusable = test_mode_ || (time_period_ == 0 && block_dim_ == dim_);
    return {.in_place = true,
            .takes_bfloat16 = true,
            .is_random = true,
            .fusion = is_fusable ? FusionRole::kDropout : FusionRole::kNone};
  }

  void Forward(const ForwardPass& pass) const override {
    if (DrawsMask()) DrawMask(pass);
    Apply(pass, pass.out, pass.in());
  }

  void Backward(const BackwardPass& pass) const override {
    Apply(pass, pass.in_deriv(), pass.out_deriv);
  }

  void ForwardFused(const Pass& pass, Fusion& fusion) const override {
    if (DrawsMask() && !fusion.rematerializes) DrawMask(pass);
    BackwardFused(pass, fusion);
  }

  void BackwardFused(const Pass& pass, Fusion& fusion) const override {
    if (DrawsMask()) fusion.dropout_mask = pass.memo.view();
  }

 private:
  [[nodiscard]] bool DrawsMask() const {
    return !test_mode_ && (proportion_ > 0 || max_zeroed_ > 0);
  }

  [[nodiscard]] int PeriodOf(const Slot& slot) const {
    return time_period_ == 0 ? 0 : FloorDivide(slot.t, time_period_);
  }

  // Those that occur, in order. The mask has one row per period and sequence.
  [[nodiscard]] std::vector<int> Periods(const Pass& pass) const {
    std::vector<int> periods;
    for (const Slot& slot : pass.slots) {
      const auto place = std::lower_bound(periods.begin(), periods.end(), PeriodOf(slot));
      if (place == periods.end() || *place != PeriodOf(slot)) periods.insert(place, PeriodOf(slot));
    }
    return periods;
  }

  void DrawMask(const Pass& pass) const {
    const int rows = Size(Periods(pass)) * pass.sequences;
    if (max_zeroed_ > 0) {
      Matrix mask(rows, block_dim_);
      Random random(pass.seed);
      for (int row = 0; row < rows; ++row) DrawBands(random, mask.Row(row));
      pass.memo.Assign(mask);
      return;
    }
    const float p = proportion_;
    const CuSubMatrix mask = pass.memo.Resize(rows, block_dim_);
    const CuRand random(pass.backend, pass.seed);
    continuous_ ? random.Between(mask, 1 - 2 * p, 4 * p)
                : random.Mask(mask, p, p < 1 ? 1 / (1 - p) : 0.0F);
  }

  // One band that may wrap round; each reversal of half the circle may then split a band in two.
  void DrawBands(Random& random, std::span<float> mask) const {
    const int size = block_dim_;
    const int width =
        random.Integer(0, static_cast<int>(std::lround(static_cast<float>(size) * max_zeroed_)));
    const int start = random.Integer(0, size - 1);
    for (int i = 0; i < size; ++i) mask[(start + i) % size] = i < width ? 0 : 1;
    for (int region = 1; width > 0 && region < max_regions_; ++region) {
      const int first = random.Integer(0, size - 1);
      for (int i = 0; i < size / 4; ++i) {
        std::swap(mask[(first + i) % size], mask[(first + size / 2 - i) % size]);
      }
    }
  }

  void Apply(const Pass& pass, const CuSubMatrix& out, const CuSubMatrix& in) const {
    if (!DrawsMask()) return pass.backend.Run(op::Copy(out, in));
    const std::vector<int> periods = Periods(pass);
    const int n = pass.sequences;
    for (int begin = 0, end = 0; begin < Size(pass.slots); begin = end) {
      const int period = PeriodOf(pass.slots[begin]);
      while (end < Size(pass.slots) && PeriodOf(pass.slots[end]) == period) ++end;
      const auto number = static_cast<int>(
          std::lower_bound(periods.begin(), periods.end(), period) - periods.begin());
      pass.backend.Run(op::MultiplyAdd(out.Rows(begin * n, (end - begin) * n),
                                       in.Rows(begin * n, (end - begin) * n),
                                       pass.memo.view().Rows(number * n, n)));
    }
  }

  int block_dim_ = 0;
  int time_period_ = 0;
  float proportion_ = 0;
  float max_zeroed_ = 0;
  int max_regions_ = 1;
  bool test_mode_ = false;
  bool continuous_ = false;
};

template <>
const Makers Family<GeneralDropout>::kMakers = MakersOf<GeneralDropout>();

}  // namespace jebena
