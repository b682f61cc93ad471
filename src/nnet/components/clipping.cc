// Two components that keep the derivatives of a recurrence from exploding.
#include "base/integers.h"
#include "base/random.h"
#include "cudamatrix/eager.h"
#include "nnet/components/component.h"
#include "nnet/components/pass.h"
#include "nnet/config-line.h"

namespace jebena {
namespace {

double Fraction(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

class BackpropTruncation final : public ComponentOf<BackpropTruncation, WithDim> {
 public:
  static constexpr std::string_view kType = "BackpropTruncationComponent";
  static constexpr ComponentHelp kHelp = {
      "y = scale * x. Backward, rows are clipped by norm, and every zeroing-interval frames they "
      "are zeroed. Those frames are staggered across the sequences. A threshold of 0 is off.",
      "dim! scale=1 clipping-threshold=30 zeroing-threshold=15 zeroing-interval=20 "
      "recurrence-interval=1"};

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Setting("Scale", "scale", scale_, 1);
    field.Setting("ClippingThreshold", "clipping-threshold", clip_above_, 30);
    field.Setting("ZeroingThreshold", "zeroing-threshold", zero_above_, 15);
    field.Setting("ZeroingInterval", "zeroing-interval", interval_, 20);
    field.Setting("RecurrenceInterval", "recurrence-interval", recurrence_, 1);
    field.Count("NumElementsClipped", clipped_);
    field.Count("NumElementsZeroed", zeroed_);
    field.Count("NumElementsProcessed", seen_);
    field.Count("NumZeroingBoundaries", on_boundary_);
  }

  void Validate() override {
    RequireDim("dim", dim_);
    Require(interval_ > 0 && recurrence_ > 0,
            "zeroing-interval and recurrence-interval must be positive");
  }

  [[nodiscard]] std::string Details() const override {
    return fmt::format("clipped-proportion={:g}, zeroed-proportion={:g}", Fraction(clipped_, seen_),
                       Fraction(zeroed_, on_boundary_));
  }

  [[nodiscard]] Traits GetTraits() const override {
    return {.in_place = true, .copies_forward = scale_};
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::Copy(pass.out, pass.in(), scale_));
  }

  // One operation for each run of evenly spaced frames.
  void Backward(const BackwardPass& pass) const override {
    const auto step_to = [&](int slot) { return pass.slots[slot].t - pass.slots[slot - 1].t; };
    const CuSubMatrix kinds = pass.memo.Resize(pass.out_deriv.rows(), op::ClipRows::kKinds);
    for (int begin = 0, end = 1; begin < Size(pass.slots); begin = end++) {
      const int step = end < Size(pass.slots) ? step_to(end) : 0;
      while (end < Size(pass.slots) && step_to(end) == step) ++end;
      const auto run = [&](const CuSubMatrix& all) {
        return all.empty() ? all : all.Rows(begin * pass.sequences, (end - begin) * pass.sequences);
      };
      pass.backend.Run(op::ClipRows{
          .out = run(pass.in_deriv()),
          .in = run(pass.out_deriv),
          .kinds = run(kinds),
          .valid = run(pass.valid.flags),
          .counts = {pass.model.Of(clipped_), pass.model.Of(zeroed_), pass.model.Of(seen_),
                     pass.model.Of(on_boundary_)},
          .scale = scale_,
          .clip_above = OrNoLimit(clip_above_),
          .zero_above = OrNoLimit(zero_above_),
          .boundaries = {pass.sequences, pass.slots[begin].t, step, interval_, recurrence_}});
    }
  }

 private:
  static float OrNoLimit(float threshold) { return threshold > 0 ? threshold : 1e10F; }

  float scale_ = 1;
  float clip_above_ = 0;
  float zero_above_ = 0;
  int interval_ = 0;
  int recurrence_ = 0;

  double clipped_ = 0;
  double zeroed_ = 0;
  double seen_ = 0;
  double on_boundary_ = 0;
};

class ClipGradient final : public ComponentOf<ClipGradient, WithDim> {
 public:
  static constexpr std::string_view kType = "ClipGradientComponent";
  static constexpr ComponentHelp kHelp = {
      "y = x. Backward, it limits each element or the length of each row. If many rows are "
      "clipped, it repairs that by pulling x toward the range of plus or minus "
      "self-repair-target.",
      "dim! clipping-threshold=15 norm-based-clipping=false "
      "self-repair-clipped-proportion-threshold=0.01 self-repair-target=0 self-repair-scale=1"};

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Setting("ClippingThreshold", "clipping-threshold", limit_, 15);
    field.Setting("NormBasedClipping", "norm-based-clipping", by_norm_, false);
    // Files from before self-repair do without it; configs have other defaults.
    field.Setting("SelfRepairClippedProportionThreshold", kThresholdOption, repair_threshold_, 1);
    field.Setting("SelfRepairTarget", "self-repair-target", repair_target_, 0);
    field.Setting("SelfRepairScale", kScaleOption, repair_scale_, 0);
    field.Count("NumElementsClipped", clipped_);
    field.Count("NumElementsProcessed", seen_);
    field.Tally("NumSelfRepaired", repairs_);
    field.Tally("NumBackpropped", calls_);
  }

  void Initialize(ConfigLine& config, Initializer& /*initializer*/) override {
    repair_threshold_ = config.Get(kThresholdOption, 0.01F);
    repair_scale_ = config.Get(kScaleOption, 1.0F);
  }

  void Validate() override {
    RequireDim("dim", dim_);
    Require(limit_ >= 0, "clipping-threshold cannot be negative, found {}", limit_);
    Require(repair_threshold_ >= 0 && repair_target_ >= 0 && repair_scale_ >= 0,
            "the self-repair options cannot be negative");
  }

  [[nodiscard]] std::string Details() const override {
    return fmt::format("clipped-proportion={:g}, repaired-proportion={:g}",
                       Fraction(clipped_, seen_), Fraction(repairs_, calls_));
  }

  [[nodiscard]] Traits GetTraits() const override {
    return {.in_place = true, .backward_reads_input = CanRepair()};
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::Copy(pass.out, pass.in()));
  }

  void Backward(const BackwardPass& pass) const override {
    if (limit_ == 0) return pass.backend.Run(op::Fill(pass.in_deriv()));
    pass.backend.Run(op::Increase(pass.model.Of(calls_), 1));
    if (!by_norm_) {
      return pass.backend.Run(
          op::Map{Functor::kClampMagnitude, pass.in_deriv(), {pass.out_deriv, 0, limit_}});
    }
    pass.backend.Run(
        op::ClipRows{.out = pass.in_deriv(),
                     .in = pass.out_deriv,
                     .kinds = pass.memo.Resize(pass.out_deriv.rows(), op::ClipRows::kKinds),
                     .valid = pass.valid.flags,
                     .counts = {pass.model.Of(clipped_), {}, pass.model.Of(seen_), {}},
                     .clip_above = limit_});
    if (CanRepair() && Random(pass.seed).Chance(kRepairProbability)) Repair(pass);
  }

 private:
  static constexpr std::string_view kThresholdOption = "self-repair-clipped-proportion-threshold";
  static constexpr std::string_view kScaleOption = "self-repair-scale";
  static constexpr float kRepairProbability = 0.5F;

  [[nodiscard]] bool CanRepair() const {
    return by_norm_ && repair_scale_ != 0 && repair_threshold_ < 1;
  }

  // With A the total length of a matrix's rows, R how far x lies beyond the target and p the
  // clipped proportion, the derivative D becomes E = D - scale p A(D) / A(R) R, scaled back to
  // A(D).
  void Repair(const BackwardPass& pass) const {
    using enum Functor;
    Scratch scratch(pass.backend);
    const auto length = [](const Eager& rows) {
      return rows.RowSums(kSquare).Map(kSquareRoot).ColumnSums();
    };
    const auto ratio = [](const Eager& a, const Eager& b) { return (a / b).Map(kMask, {b}); };
    const Eager x(scratch, pass.in());
    const Eager d(scratch, pass.in_deriv());
    const Eager r = x - x.Map(kClampMagnitude, {0, repair_target_});
    const Eager p = Eager(scratch, pass.model.Of(clipped_)) / pass.model.Of(seen_);
    const Eager repairs = p.Map(kGreater, {repair_threshold_});
    const Eager length_of_d = length(d);
    const Eager push = (p * ratio(length_of_d, length(r))).Map(kMask, {repairs});
    const Eager e = r.Map(kAddScaled, {push, -repair_scale_ / kRepairProbability, d});
    (e * ratio(length_of_d, length(e))).CopyTo(d.view());
    repairs.AddTo(pass.model.Of(repairs_));
  }

  float limit_ = 0;
  bool by_norm_ = false;
  float repair_threshold_ = 1;
  float repair_target_ = 0;
  float repair_scale_ = 0;

  int clipped_ = 0;
  int seen_ = 0;
  int repairs_ = 0;
  int calls_ = 0;
};

template <>
const Makers Family<BackpropTruncation>::kMakers = MakersOf<BackpropTruncation, ClipGradient>();

}  // namespace jebena
