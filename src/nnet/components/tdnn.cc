#include <set>

#include "base/integers.h"
#include "base/limits.h"
#include "nnet/components/linear-map.h"
#include "nnet/config-line.h"

namespace jebena {

class Tdnn final : public ComponentOf<Tdnn, Trainable<LinearMap>> {
 public:
  static constexpr std::string_view kType = "TdnnComponent";
  static constexpr ComponentHelp kHelp = {
      "y(t) = b + the sum over k of W_k x(t + offset_k), with W = [W_0 W_1 ...] and natural "
      "gradient. Read at a stride, it is a strided convolution.",
      "input-dim! output-dim! time-offsets! use-bias=true param-stddev bias-mean=0 bias-stddev=1 "
      "orthonormal-constraint=0 use-natural-gradient=true rank-in=-1 rank-out=-1 alpha-in=4 "
      "alpha-out=4 num-samples-history=2000"};

  void Fields(const FieldVisitor& field) override {
    field.Required("TimeOffsets", "time-offsets", time_offsets_);
    field.Parameter("LinearParams", weights_);
    field.Parameter("BiasParams", bias_);
    field.Setting("OrthonormalConstraint", "orthonormal-constraint", orthonormal_constraint_, 0);
    field.Setting("UseNaturalGradient", "use-natural-gradient", use_natural_gradient_, true);
    field.Setting("NumSamplesHistory", "num-samples-history",
                  preconditioning_.in.num_samples_history, 2000);
    float both_alphas = 4;
    field.Obsolete("Alpha", both_alphas);
    field.Setting("AlphaInOut", "alpha-in", preconditioning_.in.alpha, both_alphas);
    field.Setting("", "alpha-out", preconditioning_.out.alpha, both_alphas);
    field.Setting("RankInOut", "rank-in", preconditioning_.in.rank, -1);
    field.Setting("", "rank-out", preconditioning_.out.rank, -1);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    ValidateOffsets();
    InitializeWeights(config, initializer);
    InitializeBias(config, initializer, config.Get("bias-mean", 0.0F));
    if (!config.Get("use-bias", true)) bias_.clear();
  }

  void Validate() override {
    ValidateOffsets();
    LinearMap::Validate();
    Require(weights_.cols() % Size(time_offsets_) == 0,
            "the matrix has {} columns, which {} time offsets do not divide", weights_.cols(),
            time_offsets_.size());
  }

  [[nodiscard]] int InputDim() const override { return weights_.cols() / Size(time_offsets_); }
  [[nodiscard]] std::vector<int> TimeOffsets() const override { return time_offsets_; }
  [[nodiscard]] bool UsesNaturalGradient() const override { return use_natural_gradient_; }
  [[nodiscard]] bool PreconditionsOnTimeGrid() const override {
    return natural_gradient().has_value();
  }

 private:
  void ValidateOffsets() const {
    const std::set<int> distinct(time_offsets_.begin(), time_offsets_.end());
    Require(!distinct.empty() && distinct.size() == time_offsets_.size(),
            "time-offsets must be a list of distinct integers");
    Require(*distinct.begin() >= -kMaxTime && *distinct.rbegin() <= kMaxTime,
            "a time offset is beyond the limit of {}", kMaxTime);
  }

  std::vector<int> time_offsets_;
  bool use_natural_gradient_ = true;
};

template <>
const Makers Family<Tdnn>::kMakers = MakersOf<Tdnn>();

}  // namespace jebena
