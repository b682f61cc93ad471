// Statistics over time, in two stages, so that windows that overlap share their sums.
#include "base/limits.h"
#include "cudamatrix/eager.h"
#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

class StatisticsExtraction final : public ComponentOf<StatisticsExtraction, WithDim> {
 public:
  static constexpr std::string_view kType = "StatisticsExtractionComponent";
  static constexpr ComponentHelp kHelp = {
      "y = (count, the sum of x, perhaps the sum of its squares), over the frames of one output "
      "period.",
      "input-dim! input-period=1 output-period=1 include-variance=true"};

  void Fields(const FieldVisitor& field) override {
    field.Required("InputDim", "input-dim", dim_);
    field.Setting("InputPeriod", "input-period", input_period_, 1);
    field.Setting("OutputPeriod", "output-period", output_period_, 1);
    // So files spell it.
    field.Setting("IncludeVarinance", "include-variance", with_squares_, true);
  }

  void Validate() override {
    RequireDim("input-dim", dim_);
    RequireDim("the output dim", OutputDim());
    RequireDivides("input-period", input_period_, "output-period", output_period_);
  }

  [[nodiscard]] int OutputDim() const override { return 1 + (with_squares_ ? 2 * dim_ : dim_); }
  [[nodiscard]] Traits GetTraits() const override {
    return {.backward_reads_input = with_squares_};
  }
  [[nodiscard]] std::optional<Window> InputWindow() const override {
    return Window{
        .last = output_period_ - input_period_, .step = input_period_, .period = output_period_};
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::SumWindow{.out = pass.out.Cols(1, dim_),
                                   .in = pass.in(),
                                   .window = pass.window,
                                   .squares = Squares(pass.out),
                                   .counts = pass.out.Cols(0, 1)});
  }

  void Backward(const BackwardPass& pass) const override {
    pass.backend.Run(op::SumWindow{pass.in_deriv(), pass.out_deriv.Cols(1, dim_), pass.readers});
    if (!with_squares_) return;
    const CuSubMatrix slopes = pass.memo.Resize(pass.in().rows(), dim_);
    pass.backend.Run(op::SumWindow{slopes, Squares(pass.out_deriv), pass.readers, 2});
    pass.backend.Run(op::MultiplyAdd(pass.in_deriv(), slopes, pass.in(), pass.in_deriv()));
  }

 private:
  [[nodiscard]] CuSubMatrix Squares(const CuSubMatrix& out) const {
    return with_squares_ ? out.Cols(1 + dim_, dim_) : CuSubMatrix();
  }

  int input_period_ = 0;
  int output_period_ = 0;
  bool with_squares_ = true;
};

class StatisticsPooling final : public ComponentOf<StatisticsPooling, WithDim> {
 public:
  static constexpr std::string_view kType = "StatisticsPoolingComponent";
  static constexpr ComponentHelp kHelp = {
      "Adds up such sums as StatisticsExtractionComponent's over a window, to (N, sums). y is "
      "log N some times, and then sums / N. With deviations the second half of those, m2, "
      "becomes sqrt(max(m2 - m1^2, variance-floor)). It exists only at multiples of the period, "
      "so wrap its node in Round.",
      "input-dim! left-context! right-context! input-period=1 num-log-count-features=0 "
      "output-stddevs=false variance-floor=1e-10"};

  void Fields(const FieldVisitor& field) override {
    field.Required("InputDim", "input-dim", dim_);
    field.Setting("InputPeriod", "input-period", period_, 1);
    field.Required("LeftContext", "left-context", left_);
    field.Required("RightContext", "right-context", right_);
    field.Setting("NumLogCountFeatures", "num-log-count-features", log_counts_, 0);
    field.Setting("OutputStddevs", "output-stddevs", with_deviations_, false);
    field.Setting("VarianceFloor", "variance-floor", variance_floor_, 1e-10);
  }

  void Validate() override {
    RequireDim("input-dim", dim_);
    RequireDim("input-period", period_);
    for (const int context : {left_, right_}) {
      Require(context >= 0 && context <= kMaxTime && context % period_ == 0,
              "a context must be a multiple of input-period={} from 0 to {}, found {}", period_,
              kMaxTime, context);
    }
    Require(left_ + right_ > 0, "left-context and right-context cannot both be 0");
    Require(log_counts_ >= 0 && log_counts_ <= kMaxDim,
            "num-log-count-features must be from 0 to {}", kMaxDim);
    RequireDim("the output dim", OutputDim());
    Require(variance_floor_ > 0, "variance-floor must be positive");
    Require(!with_deviations_ || dim_ % 2 == 1,
            "output-stddevs needs a count, sums and as many squares, but input-dim={} is even",
            dim_);
  }

  [[nodiscard]] int OutputDim() const override { return dim_ - 1 + log_counts_; }
  [[nodiscard]] Traits GetTraits() const override { return {.backward_reads_output = true}; }
  [[nodiscard]] std::optional<Window> InputWindow() const override {
    return Window{.first = -left_,
                  .last = right_,
                  .step = period_,
                  .period = period_,
                  .between = Window::Between::kNoOutput};
  }

  // The memo holds the sums.
  void Forward(const ForwardPass& pass) const override {
    const CuSubMatrix sums = pass.memo.Resize(pass.out.rows(), dim_);
    pass.backend.Run(op::SumWindow{sums, pass.in(), pass.window});
    const CuSubMatrix count = sums.Cols(0, 1);
    pass.backend.Run(op::Map{kLog, pass.out.Cols(0, log_counts_), {count}});
    pass.backend.Run(op::Map{kDivide, Moments(pass.out), {sums.Cols(1, dim_ - 1), count}});
    if (!with_deviations_) return;
    const CuSubMatrix halves = Moments(pass.out).ColumnBlocks(2);
    pass.backend.Run(
        op::Map{kDeviation, halves.Item(1), {halves.Item(0), halves.Item(1), variance_floor_}});
  }

  // As if there were no floor. The count has no derivative, and its log passes none on.
  void Backward(const BackwardPass& pass) const override {
    Scratch scratch(pass.backend);
    const CuSubMatrix derivs = scratch.Matrix(pass.out.rows(), dim_);
    pass.backend.Run(op::Fill(derivs.Cols(0, 1)));
    pass.backend.Run(op::Map{
        kDivide, derivs.Cols(1, dim_ - 1), {Moments(pass.out_deriv), pass.memo.view().Cols(0, 1)}});
    if (with_deviations_) {
      const CuSubMatrix y = Moments(pass.out).ColumnBlocks(2);
      const CuSubMatrix d = derivs.Cols(1, dim_ - 1).ColumnBlocks(2);
      const Eager of_deviation = Eager(scratch, d.Item(1)) / y.Item(1);
      pass.backend.Run(op::Map{kAddScaled, d.Item(0), {of_deviation, y.Item(0), -1, d.Item(0)}});
      pass.backend.Run(op::Copy(d.Item(1), of_deviation.view(), 0.5F));
    }
    pass.backend.Run(op::SumWindow{pass.in_deriv(), derivs, pass.readers});
  }

 private:
  using enum Functor;

  [[nodiscard]] CuSubMatrix Moments(const CuSubMatrix& y) const {
    return y.Cols(log_counts_, dim_ - 1);
  }

  int period_ = 0;
  int left_ = 0;
  int right_ = 0;
  int log_counts_ = 0;
  bool with_deviations_ = false;
  float variance_floor_ = 0;
};

template <>
const Makers Family<StatisticsExtraction>::kMakers =
    MakersOf<StatisticsExtraction, StatisticsPooling>();

}  // namespace jebena
