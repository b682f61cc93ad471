#include <array>

#include "base/integers.h"
#include "nnet/components/component-info.h"
#include "nnet/components/component.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"

namespace jebena {

// op::LstmInput has the formulas. Its statistics travel with the gradient, and a cell whose mean
// slope is small gets a push out of saturation.
class LstmNonlinearity final : public ComponentOf<LstmNonlinearity, Trainable<>> {
 public:
  static constexpr std::string_view kType = "LstmNonlinearityComponent";
  static constexpr ComponentHelp kHelp = {
      "What an LSTM does between its affine maps: from the arguments of i, f, c and o, the "
      "previous c, and with dropout three masks, to c and m. It holds the peepholes, which are "
      "trained with natural gradient.",
      "cell-dim! param-stddev=1 use-dropout=false sigmoid-self-repair-threshold=0.05 "
      "tanh-self-repair-threshold=0.2 self-repair-scale=1e-5"};

  void Fields(const FieldVisitor& field) override {
    field.Parameter("Params", peepholes_);
    field.Mean("ValueAvg", values_, kFunctions, Cells(), count_);
    field.Mean("DerivAvg", slopes_, kFunctions, Cells(), count_);
    field.Required("SelfRepairConfig", "", repair_);
    field.Mean("SelfRepairProb", repaired_, kFunctions, count_);
    field.Setting("UseDropout", "use-dropout", use_dropout_, false, Stored::kUnlessDefault);
    field.Count("Count", count_);
    field.Derived(device_repair_);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    peepholes_ = initializer.GaussianMatrix(op::LstmInput::kPeepholes, GetDim(config, "cell-dim"),
                                            config.Get("param-stddev", 1.0F));
    const float sigmoid = config.Get("sigmoid-self-repair-threshold", 0.05F);
    const float tanh = config.Get("tanh-self-repair-threshold", 0.2F);
    repair_ = {sigmoid, sigmoid, tanh, sigmoid, tanh};
    repair_.insert(repair_.end(), kFunctions, config.Get("self-repair-scale", 1e-5F));
  }

  void Validate() override {
    RequireDim("cell-dim", Cells());
    RequireDim("the input's dim", InputDim());
    Require(peepholes_.rows() == op::LstmInput::kPeepholes, "<Params> has {} rows; expected {}",
            peepholes_.rows(), op::LstmInput::kPeepholes);
    Require(Size(repair_) == 2 * kFunctions, "<SelfRepairConfig> has {} values; expected {}",
            repair_.size(), 2 * kFunctions);
    for (const float setting : repair_) {
      Require(setting >= 0, "self-repair thresholds and scales cannot be negative");
    }
    if (values_.empty()) values_ = {kFunctions, Cells()};
    if (slopes_.empty()) slopes_ = {kFunctions, Cells()};
    if (repaired_.empty()) repaired_.resize(kFunctions);
  }

  // Kaldi's scripts read these names.
  [[nodiscard]] std::string Details() const override {
    constexpr std::array<std::string_view, kFunctions> kNames = {
        "i_t_sigmoid", "f_t_sigmoid", "c_t_tanh", "o_t_sigmoid", "m_t_tanh"};
    std::string text = fmt::format("cell-dim={}", Cells());
    for (int k = 0; k < kFunctions; ++k) {
      text += fmt::format(", {}={{ self-repair-lower-threshold={:g}, self-repair-scale={:g}",
                          kNames[k], repair_[k], repair_[kFunctions + k]);
      if (count_ != 0) {
        text += fmt::format(", value-avg={}, deriv-avg={}", SummarizeVector(values_.Row(k)),
                            SummarizeVector(slopes_.Row(k)));
      }
      text += " }";
    }
    return text;
  }

  void PrepareToRun(std::string_view /*name*/) override { device_repair_ = repair_; }

  [[nodiscard]] int InputDim() const override {
    return op::LstmInput::kBlocks * Cells() + (use_dropout_ ? op::LstmInput::kDropoutMasks : 0);
  }
  [[nodiscard]] int OutputDim() const override { return 2 * Cells(); }
  [[nodiscard]] Traits GetTraits() const override {
    return {.backward_reads_input = true, .gradient_sums = op::LstmSums::kBlocks * Cells()};
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::Lstm{pass.out, {pass.in(), pass.model.Of(peepholes_)}});
  }

  void Backward(const BackwardPass& pass) const override {
    const op::LstmInput in{pass.in(), pass.model.Of(peepholes_)};
    const op::LstmRepair repair = Repair(pass.model);
    const CuSubMatrix& sums = pass.fusion.gradient_sums;
    sums.empty() ? pass.backend.Run(op::LstmBackward{pass.in_deriv(), in, pass.out_deriv, repair})
                 : pass.backend.Run(op::LstmBackwardAndSums{
                       pass.in_deriv(), sums, in, pass.out_deriv, repair, pass.valid.flags});
    // Repair pushes padded rows too.
    if (!pass.valid.flags.empty())
      pass.backend.Run(op::ZeroRows{pass.in_deriv(), pass.valid.flags});
  }

  void AddGradient(const GradientPass& pass) const override {
    using Sums = op::LstmSums;
    Backend& backend = pass.backend;
    Scratch scratch(backend);
    const CuSubMatrix sums = pass.sums.empty() ? SumOverCalls(pass, scratch) : pass.sums;
    const auto blocks = [&](int first, int count) {
      return sums.Cols(first * Cells(), count * Cells());
    };
    backend.Run(op::Add(pass.gradient.Of(values_), blocks(Sums::kFirstValue, kFunctions)));
    backend.Run(op::Add(pass.gradient.Of(slopes_), blocks(Sums::kFirstSlope, kFunctions)));
    backend.Run(op::Increase(pass.gradient.Of(count_), static_cast<float>(pass.ValidCount())));

    const CuSubMatrix repaired = blocks(Sums::kFirstRepaired, kFunctions);
    backend.Run(op::Copy(repaired, repaired, 1 / static_cast<float>(Cells())));
    for (int k = 0; k < kFunctions; ++k) {
      backend.Run(op::AddColumnSums(pass.gradient.Of(repaired_).Cols(k, 1),
                                    blocks(Sums::kFirstRepaired + k, 1).AsColumn()));
    }

    const CuSubMatrix as_rows = blocks(0, peepholes_.rows()).Reshaped(peepholes_.rows(), Cells());
    pass.AddSum({pass.gradient.Of(peepholes_)}, as_rows,
                Preconditioning{.rank = 20, .num_samples_history = 1000, .update_period = 2});
  }

 private:
  static constexpr int kFunctions = op::LstmInput::kFunctions;

  [[nodiscard]] int Cells() const { return peepholes_.cols(); }

  [[nodiscard]] op::LstmRepair Repair(const DeviceTensors& model) const {
    return {model.Of(slopes_), model.Of(count_), model.Of(device_repair_)};
  }

  // One row, with the blocks of op::LstmSums.
  [[nodiscard]] CuSubMatrix SumOverCalls(const GradientPass& pass, Scratch& scratch) const {
    const int parts = op::LstmSums::RowsFor(pass.ValidCount());
    const CuSubMatrix sums = scratch.Matrix(1 + parts, op::LstmSums::kBlocks * Cells());
    pass.backend.Run(op::Fill(sums.Row(0)));
    for (const GradientCall& call : pass.calls) {
      pass.backend.Run(op::LstmSums{sums.Rows(1, parts),
                                    {call.in(), pass.model.Of(peepholes_)},
                                    call.out_deriv,
                                    Repair(pass.model),
                                    call.valid.flags});
      pass.backend.Run(op::AddColumnSums(sums.Row(0), sums.Rows(1, parts)));
    }
    return sums.Row(0);
  }

  Matrix peepholes_;
  bool use_dropout_ = false;
  Vector repair_;  // Five thresholds, then five scales.
  Vector device_repair_;

  Matrix values_;
  Matrix slopes_;
  Vector repaired_;  // The fraction of the cells.
  double count_ = 0;
};

template <>
const Makers Family<LstmNonlinearity>::kMakers = MakersOf<LstmNonlinearity>();

}  // namespace jebena
