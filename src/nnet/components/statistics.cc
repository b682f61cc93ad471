// Statistics over time, in two stages, so that windows that overlap share their sums.
#include "base/limits.h"
#include "nnet/components/component.h"
#include "nnet/components/options.h"
#include "nnet/components/pass.h"

namespace jebena {

// y = (count, the sum of x, the sum of its squares), over the frames of one output period.
class StatisticsExtraction final : public ComponentOf<StatisticsExtraction> {
 public:
  static constexpr std::string_view kType = "StatisticsExtractionComponent";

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

  [[nodiscard]] int InputDim() const override { return dim_; }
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
    pass.backend.Run(op::MultiplyAdd{pass.in_deriv(), slopes, pass.in(), pass.in_deriv()});
  }

 private:
  [[nodiscard]] CuSubMatrix Squares(const CuSubMatrix& out) const {
    return with_squares_ ? out.Cols(1 + dim_, dim_) : CuSubMatrix();
  }

  int dim_ = 0;
  int input_period_ = 0;
  int output_period_ = 0;
  bool with_squares_ = true;
};

// Adds up such sums over a window, and turns them into means and deviations.
class StatisticsPooling final : public ComponentOf<StatisticsPooling> {
 public:
  static constexpr std::string_view kType = "StatisticsPoolingComponent";

  void Fields(const FieldVisitor& field) override {
    field.Required("InputDim", "input-dim", dim_);
    field.Setting("InputPeriod", "input-period", period_, 1);
    field.Required("LeftContext", "left-context", left_);
    field.Required("RightContext", "right-context", right_);
    field.Setting("NumLogCountFeatures", "num-log-count-features", shape_.log_counts, 0);
    field.Setting("OutputStddevs", "output-stddevs", shape_.with_deviations, false);
    field.Setting("VarianceFloor", "variance-floor", shape_.variance_floor, 1e-10);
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
    Require(shape_.log_counts >= 0 && shape_.log_counts <= kMaxDim,
            "num-log-count-features must be from 0 to {}", kMaxDim);
    RequireDim("the output dim", OutputDim());
    Require(shape_.variance_floor > 0, "variance-floor must be positive");
    Require(!shape_.with_deviations || dim_ % 2 == 1,
            "output-stddevs needs a count, sums and as many squares, but input-dim={} is even",
            dim_);
  }

  [[nodiscard]] int InputDim() const override { return dim_; }
  [[nodiscard]] int OutputDim() const override { return dim_ - 1 + shape_.log_counts; }
  [[nodiscard]] Traits GetTraits() const override { return {.backward_reads_output = true}; }
  [[nodiscard]] std::optional<Window> InputWindow() const override {
    return Window{.first = -left_,
                  .last = right_,
                  .step = period_,
                  .period = period_,
                  .between = Window::Between::kNoOutput};
  }

  // The memo holds the sums, and beside them their derivatives.
  void Forward(const ForwardPass& pass) const override {
    const CuSubMatrix sums = pass.memo.Resize(pass.out.rows(), 2 * dim_).Cols(0, dim_);
    pass.backend.Run(op::SumWindow{sums, pass.in(), pass.window});
    pass.backend.Run(op::Moments{pass.out, sums, shape_});
  }

  void Backward(const BackwardPass& pass) const override {
    const CuSubMatrix derivs = pass.memo.view().Cols(dim_, dim_);
    pass.backend.Run(op::MomentsBackward{derivs, pass.memo.view().Cols(0, dim_), pass.out,
                                         pass.out_deriv, shape_});
    pass.backend.Run(op::SumWindow{pass.in_deriv(), derivs, pass.readers});
  }

 private:
  int dim_ = 0;
  int period_ = 0;
  int left_ = 0;
  int right_ = 0;
  op::MomentsShape shape_;
};

template <>
std::unique_ptr<Component> Make<StatisticsExtraction>() {
  return std::make_unique<StatisticsExtraction>();
}

template <>
std::unique_ptr<Component> Make<StatisticsPooling>() {
  return std::make_unique<StatisticsPooling>();
}

}  // namespace jebena
