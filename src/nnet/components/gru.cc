// What a GRU does after its gates: h = tanh(a + u) and c = (1 - z) h + z c_prev. The two types
// differ in the recurrent term u.
#include <cmath>
#include <limits>

#include "base/integers.h"
#include "base/random.h"
#include "nnet/components/component.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"
#include "nnet/components/self-repair.h"

namespace jebena {

class GruCells : public Trainable<> {
 public:
  [[nodiscard]] int OutputDim() const final { return 2 * cells_; }
  [[nodiscard]] Traits GetTraits() const final {
    return {
        .backward_reads_input = true, .backward_reads_output = true, .gradient_reads_output = true};
  }

  void Forward(const ForwardPass& pass) const final {
    SetRecurrentTerm(pass, H(pass.out));
    const CuSubMatrix h = H(pass.out);
    pass.backend.Run(op::Map{Functor::kGruCandidate, h, {A(pass.in()), h}});
    pass.backend.Run(
        op::Map{Functor::kGruState, C(pass.out), {Z(pass.in()), h, PreviousC(pass.in())}});
  }

 protected:
  void StatisticsFields(const FieldVisitor& field) {
    field.Mean("ValueAvg", values_, cells_, count_);
    field.Mean("DerivAvg", slopes_, cells_, count_);
    field.Count("SelfRepairTotal", repairs_);
    field.Count("Count", count_);
    field.Setting("SelfRepairThreshold", "self-repair-threshold", repair_threshold_, 0.2);
    field.Setting("SelfRepairScale", "self-repair-scale", repair_scale_, 1e-5);
  }

  void ValidateCells() {
    RequireDim("cell-dim", cells_);
    RequireDim("the input's dim", InputDim());
    Require(repair_threshold_ >= 0 && repair_scale_ >= 0,
            "self-repair-threshold and self-repair-scale cannot be negative");
    if (values_.empty()) values_.resize(cells_);
    if (slopes_.empty()) slopes_.resize(cells_);
  }

  // The blocks of the input or of its derivative. A reset gate may lie between z and a.
  [[nodiscard]] CuSubMatrix Z(const CuSubMatrix& x) const { return x.Cols(0, cells_); }
  [[nodiscard]] CuSubMatrix A(const CuSubMatrix& x) const {
    return x.Cols(cells_ + reset_dim_, cells_);
  }
  [[nodiscard]] CuSubMatrix PreviousC(const CuSubMatrix& x) const {
    return x.Cols(2 * cells_ + reset_dim_, cells_);
  }

  // Sets the derivatives of z, of a, which is that of u, and of c_prev, as far as c reads it.
  void BackwardToTerm(const BackwardPass& pass) const {
    const CuSubMatrix& dx = pass.in_deriv();
    const CuSubMatrix z = Z(pass.in());
    const CuSubMatrix dc = C(pass.out_deriv);
    pass.backend.Run(
        op::Map{Functor::kGruCandidateBackward, A(dx), {z, H(pass.out), H(pass.out_deriv), dc, 0}});
    pass.backend.Run(
        op::Map{Functor::kGruGateBackward, Z(dx), {dc, PreviousC(pass.in()), H(pass.out)}});
    pass.backend.Run(op::MultiplyAdd(PreviousC(dx), dc, z));
  }

  // The derivative of u, for the gradient.
  void DeriveTerm(Backend& backend, const CuSubMatrix& out, const GradientCall& call,
                  const CuSubMatrix& repair) const {
    backend.Run(op::Map{
        Functor::kGruCandidateBackward,
        out,
        {Z(call.in()), H(call.out), H(call.out_deriv), C(call.out_deriv), OrConstant(repair, 0)}});
  }

  // In half of the minibatches, gathers statistics and returns the vector that repairs the cells
  // whose mean slope is small.
  [[nodiscard]] CuSubMatrix GatherAndRepair(const GradientPass& pass, Scratch& scratch) const {
    constexpr float kProbability = 0.5F;
    // Taken either way, so that the GEMMs after it keep their memory and their CUDA graph.
    const CuSubMatrix repair = scratch.Matrix(1, cells_);
    if (!Random(pass.seed).Chance(kProbability)) return {};
    const DeviceTensors& sums = pass.gradient;
    for (const GradientCall& call : pass.calls) {
      pass.backend.Run(AddActivationSums(Functor::kTanhSlope, sums.Of(values_), sums.Of(slopes_),
                                         H(call.out), call.valid.flags));
    }
    pass.backend.Run(op::Increase(sums.Of(count_), static_cast<float>(pass.ValidCount())));
    Strand strand(pass.backend);
    SelfRepair{sums.Of(slopes_),
               sums.Of(count_),
               sums.Of(repairs_),
               cells_,
               repair_threshold_,
               std::numeric_limits<float>::infinity(),
               repair_scale_ / kProbability}
        .Compute(strand, repair);
    pass.backend.JoinStrands();
    return repair;
  }

  int cells_ = 0;
  int reset_dim_ = 0;

 private:
  virtual void SetRecurrentTerm(const ForwardPass& pass, const CuSubMatrix& u) const = 0;

  [[nodiscard]] CuSubMatrix H(const CuSubMatrix& y) const { return y.Cols(0, cells_); }
  [[nodiscard]] CuSubMatrix C(const CuSubMatrix& y) const { return y.Cols(cells_, cells_); }

  float repair_threshold_ = 0;
  float repair_scale_ = 0;

  Vector values_;
  Vector slopes_;
  double repairs_ = 0;
  double count_ = 0;
};

class GruNonlinearity final : public ComponentOf<GruNonlinearity, GruCells> {
 public:
  static constexpr std::string_view kType = "GruNonlinearityComponent";
  static constexpr ComponentHelp kHelp = {
      "From (z, r, a, c_prev, s_prev) to h = tanh(a + W (r * s_prev)) and c = (1 - z) * h + z * "
      "c_prev, with natural gradient. If r is as wide as c_prev, that serves as s_prev too. "
      "Self-repair moves W only, as Kaldi's does within a loop. By default param-stddev is 1 / "
      "sqrt(cell-dim).",
      "cell-dim! recurrent-dim=cell-dim param-stddev self-repair-threshold=0.2 "
      "self-repair-scale=1e-5 alpha=4 rank-in=20 rank-out=80 update-period=4"};

  void Fields(const FieldVisitor& field) override {
    field.Required("CellDim", "cell-dim", cells_);
    field.Setting("RecurrentDim", "recurrent-dim", reset_dim_, cells_);
    field.Parameter("w_h", weights_);
    StatisticsFields(field);
    field.Setting("Alpha", "alpha", preconditioning_.in.alpha, 4);
    field.Setting("RankInOut", "rank-in", preconditioning_.in.rank, 20);
    field.Setting("", "rank-out", preconditioning_.out.rank, 80);
    field.Setting("UpdatePeriod", "update-period", preconditioning_.in.update_period, 4);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    ValidateDims();
    const float stddev = config.Get("param-stddev", 1 / std::sqrt(static_cast<float>(cells_)));
    weights_ = initializer.GaussianMatrix(cells_, reset_dim_, stddev);
  }

  void Validate() override {
    ValidateDims();
    Require(weights_.rows() == cells_ && weights_.cols() == reset_dim_,
            "<w_h> is {} x {}; expected {} x {}", weights_.rows(), weights_.cols(), cells_,
            reset_dim_);
    ValidateCells();
    auto& [in, out] = preconditioning_;
    out.alpha = in.alpha;
    out.update_period = in.update_period;
    RequireValid(in);
    RequireValid(out);
  }

  [[nodiscard]] int InputDim() const override {
    return 3 * cells_ + (IsProjected() ? 2 : 1) * reset_dim_;
  }

  void Backward(const BackwardPass& pass) const override {
    BackwardToTerm(pass);
    const CuSubMatrix& x = pass.in();
    const CuSubMatrix& dx = pass.in_deriv();
    const CuSubMatrix of_product = R(dx);  // Until it becomes the derivative of r.
    pass.backend.Run(op::Gemm{of_product, A(dx), pass.model.Of(weights_), Transpose::kNeither, 1,
                              WriteMode::kOverwrite, pass.precision});
    pass.backend.Run(op::MultiplyAdd(PreviousS(dx), of_product, R(x),
                                     IsProjected() ? CuSubMatrix() : PreviousC(dx)));
    pass.backend.Run(op::MultiplyAdd(R(dx), of_product, PreviousS(x)));
  }

  void AddGradient(const GradientPass& pass) const override {
    Scratch scratch(pass.backend);
    const CuSubMatrix repair = GatherAndRepair(pass, scratch);
    const CuSubMatrix both = pass.Stack(
        scratch, cells_ + reset_dim_, [&](const GradientCall& call, const CuSubMatrix& part) {
          DeriveTerm(pass.backend, part.Cols(0, cells_), call, repair);
          pass.backend.Run(
              op::MultiplyAdd(part.Cols(cells_, reset_dim_), R(call.in()), PreviousS(call.in())));
        });
    const CuTile products{both.Cols(cells_, reset_dim_)};
    const GradientCall operands{.rows = both.rows(),
                                .valid = {pass.ValidCount()},
                                .in_tiles = {&products, 1},
                                .out_deriv = both.Cols(0, cells_)};
    pass.AddOuterProducts({pass.gradient.Of(weights_)}, {&operands, 1}, preconditioning_);
  }

 private:
  void ValidateDims() const {
    RequireDim("cell-dim", cells_);
    Require(reset_dim_ > 0 && reset_dim_ <= cells_,
            "recurrent-dim must be from 1 to cell-dim={}, found {}", cells_, reset_dim_);
  }

  [[nodiscard]] bool IsProjected() const { return reset_dim_ != cells_; }
  [[nodiscard]] CuSubMatrix R(const CuSubMatrix& x) const { return x.Cols(cells_, reset_dim_); }
  [[nodiscard]] CuSubMatrix PreviousS(const CuSubMatrix& x) const {
    return x.Cols(x.cols() - reset_dim_, reset_dim_);
  }

  void SetRecurrentTerm(const ForwardPass& pass, const CuSubMatrix& u) const override {
    const CuSubMatrix product = pass.out.Cols(cells_, reset_dim_);  // Where c will be.
    pass.backend.Run(op::MultiplyAdd(product, R(pass.in()), PreviousS(pass.in())));
    pass.backend.Run(op::Gemm{u, product, pass.model.Of(weights_), Transpose::kRight, 1,
                              WriteMode::kOverwrite, pass.precision});
  }

  Matrix weights_;
  TwoSidedPreconditioning preconditioning_;
};

class OutputGruNonlinearity final : public ComponentOf<OutputGruNonlinearity, GruCells> {
 public:
  static constexpr std::string_view kType = "OutputGruNonlinearityComponent";
  static constexpr ComponentHelp kHelp = {
      "From (z, a, c_prev) to h = tanh(a + w * c_prev) and c = (1 - z) * h + z * c_prev, with "
      "natural gradient. Self-repair moves w only, as Kaldi's does within a loop.",
      "cell-dim! param-mean=0 param-stddev=1 self-repair-threshold=0.2 self-repair-scale=1e-5 "
      "alpha=4 rank=8 update-period=10"};

  void Fields(const FieldVisitor& field) override {
    field.Required("CellDim", "cell-dim", cells_);
    field.Parameter("w_h", weights_);
    StatisticsFields(field);
    field.Setting("Alpha", "alpha", preconditioning_.alpha, 4);
    field.Setting("Rank", "rank", preconditioning_.rank, 8);
    field.Setting("UpdatePeriod", "update-period", preconditioning_.update_period, 10);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    RequireDim("cell-dim", cells_);
    weights_ = initializer.GaussianVector(cells_, config.Get("param-mean", 0.0F),
                                          config.Get("param-stddev", 1.0F));
  }

  void Validate() override {
    Require(Size(weights_) == cells_, "<w_h> has {} values; expected {}", weights_.size(), cells_);
    ValidateCells();
    RequireValid(preconditioning_);
  }

  [[nodiscard]] int InputDim() const override { return 3 * cells_; }

  void Backward(const BackwardPass& pass) const override {
    BackwardToTerm(pass);
    const CuSubMatrix& dx = pass.in_deriv();
    pass.backend.Run(op::MultiplyAdd(PreviousC(dx), A(dx), pass.model.Of(weights_), PreviousC(dx)));
  }

  void AddGradient(const GradientPass& pass) const override {
    Scratch scratch(pass.backend);
    const CuSubMatrix repair = GatherAndRepair(pass, scratch);
    const auto fill = [&](const GradientCall& call, const CuSubMatrix& part) {
      DeriveTerm(pass.backend, part, call, repair);
      pass.backend.Run(op::MultiplyAdd(part, part, PreviousC(call.in())));
    };
    pass.AddRows(pass.gradient.Of(weights_), cells_, fill, preconditioning_);
  }

 private:
  void SetRecurrentTerm(const ForwardPass& pass, const CuSubMatrix& u) const override {
    pass.backend.Run(op::MultiplyAdd(u, PreviousC(pass.in()), pass.model.Of(weights_)));
  }

  Vector weights_;
  Preconditioning preconditioning_;
};

template <>
const Makers Family<GruNonlinearity>::kMakers = MakersOf<GruNonlinearity, OutputGruNonlinearity>();

}  // namespace jebena
