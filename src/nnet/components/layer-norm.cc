// Layer norm and group norm: y = (x - mean) / sqrt(variance + epsilon) * scales + offsets. They
// differ in what the moments are taken over.
#include "cudamatrix/eager.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/initializer.h"
#include "nnet/components/whole-sequence.h"

namespace jebena {

class WithScalesAndOffsets : public Trainable<WithDim> {
 public:
  void Initialize(ConfigLine& /*config*/, Initializer& initializer) final {
    RequireDim("dim", dim_);
    scales_ = initializer.GaussianVector(dim_, 1, 0);
    offsets_ = initializer.GaussianVector(dim_, 0, 0);
  }

  void Validate() override {
    RequireDim("dim", dim_);
    Require(epsilon_ > 0, "epsilon must be positive");
    Require(Size(scales_) == dim_ && Size(offsets_) == dim_,
            "there are {} scales and {} offsets for dim {}", scales_.size(), offsets_.size(), dim_);
  }

 protected:
  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Setting("Epsilon", "epsilon", epsilon_, 1e-5);
    field.Parameter("Scales", scales_);
    field.Parameter("Offsets", offsets_);
  }

  void AddSums(const GradientPass& pass, const CuSubMatrix& y_deriv,
               const CuSubMatrix& normalized) const {
    pass.backend.Run(op::ColumnSums{.functor = Functor::kMultiply,
                                    .out = pass.gradient.Of(scales_),
                                    .in = {y_deriv, normalized},
                                    .mode = WriteMode::kAccumulate,
                                    .second_out = pass.gradient.Of(offsets_)});
  }

  float epsilon_ = 0;
  Vector scales_;
  Vector offsets_;
};

class LayerNorm final : public ComponentOf<LayerNorm, WithScalesAndOffsets> {
 public:
  static constexpr std::string_view kType = "LayerNormComponent";
  static constexpr ComponentHelp kHelp = {
      "Mean 0 and variance 1 over each row, then s * x + o. Kaldi cannot read it.",
      "dim! epsilon=1e-5"};

  [[nodiscard]] Traits GetTraits() const override {
    return {.in_place = true, .backward_reads_input = true};
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::LayerNorm{pass.out, pass.in(), pass.model.Of(scales_),
                                   pass.model.Of(offsets_), epsilon_});
  }

  void Backward(const BackwardPass& pass) const override {
    pass.backend.Run(op::LayerNormBackward{pass.in_deriv(), pass.in(), pass.out_deriv,
                                           pass.model.Of(scales_), epsilon_});
  }

  void AddGradient(const GradientPass& pass) const override {
    for (const GradientCall& call : pass.calls) {
      Scratch scratch(pass.backend);
      const CuSubMatrix normalized = scratch.Matrix(call.rows, dim_);
      pass.backend.Run(op::LayerNorm{.out = normalized, .in = call.in(), .epsilon = epsilon_});
      AddSums(pass, call.out_deriv, normalized);
    }
  }
};

class GroupNorm final : public ComponentOf<GroupNorm, OnWholeSequences<WithScalesAndOffsets>> {
 public:
  static constexpr std::string_view kType = "GroupNormComponent";
  static constexpr ComponentHelp kHelp = {
      "Mean 0 and variance 1 over each group of columns and a whole sequence, then s * x + o. "
      "Kaldi cannot read it.",
      "dim! num-groups! epsilon=1e-5 time-stride=1"};

  void Fields(const FieldVisitor& field) override {
    field.Required("NumGroups", "num-groups", groups_);
    StrideField(field);
    WithScalesAndOffsets::Fields(field);
  }

  void Validate() override {
    WithScalesAndOffsets::Validate();
    RequireDivides("num-groups", groups_, "dim", dim_);
    RequireDim("time-stride", stride_);
  }

  [[nodiscard]] Traits GetTraits() const override {
    return {.in_place = true,
            .backward_reads_input = true,
            .sequence_stride = stride_,
            .ignores_order = true};
  }

  void Forward(const ForwardPass& pass) const override {
    const op::SequenceRows rows{pass.sequences, pass.valid.flags};
    for (int n = 0; n < rows.count; ++n) {
      Scratch scratch(pass.backend);
      const Sequence in(scratch, *this, rows, pass.in(), n);
      const Eager scales = in.scale * pass.model.Of(scales_);
      const Eager offsets = Eager(scratch, pass.model.Of(offsets_)) - in.mean * scales;
      pass.backend.Run(op::MultiplyAdd(rows.Of(pass.out, n), in.x, scales.view(), offsets.view()));
    }
  }

  void Backward(const BackwardPass& pass) const override {
    const op::SequenceRows rows{pass.sequences, pass.valid.flags};
    const CuSubMatrix& scales = pass.model.Of(scales_);
    for (int n = 0; n < rows.count; ++n) {
      Scratch scratch(pass.backend);
      const Sequence in(scratch, *this, rows, pass.in(), n);
      const CuSubMatrix dy = rows.Of(pass.out_deriv, n);
      const Eager dy_mean = in.GroupMeans(Functor::kMultiply, {dy, scales});
      const Eager slope =
          in.GroupMeans(Functor::kBatchNormCovariance, {dy, scales, in.x, in.mean}) * in.scale *
          in.scale;
      pass.backend.Run(op::Map{Functor::kBatchNormBackward,
                               rows.Of(pass.in_deriv(), n),
                               {dy, scales, in.x, in.mean, in.scale, dy_mean, slope}});
    }
  }

  void AddGradient(const GradientPass& pass) const override {
    for (const GradientCall& call : pass.calls) {
      const op::SequenceRows rows{pass.sequences, call.valid.flags};
      for (int n = 0; n < rows.count; ++n) {
        Scratch scratch(pass.backend);
        const Sequence in(scratch, *this, rows, call.in(), n);
        const Eager normalized =
            Eager(scratch, in.x).Map(Functor::kBatchNorm, {in.mean, in.scale, 1});
        AddSums(pass, rows.Of(call.out_deriv, n), normalized.view());
      }
    }
  }

 private:
  // The input of one sequence, and its moments for each column.
  struct Sequence {
    Sequence(Scratch& memory, const GroupNorm& norm, const op::SequenceRows& rows,
             const CuSubMatrix& in, int n)
        : scratch(memory),
          groups(norm.groups_),
          x(rows.Of(in, n)),
          valid(rows.Of(rows.valid, n)),
          frames(valid.empty() ? Eager::Filled(scratch, 1, 1, static_cast<float>(x.rows()))
                               : Eager(scratch, valid).ColumnSums().Map(Functor::kAtLeast, {1})),
          mean(GroupMeans(Functor::kIdentity, {x})),
          scale(GroupMeans(Functor::kSquaredDifference, {x, mean})
                    .Map(Functor::kBatchNormScale, {0, 1, norm.epsilon_, 1})) {}

    [[nodiscard]] Eager GroupMeans(Functor functor, const Operands& operands) const {
      const int width = x.cols() / groups;
      const CuSubMatrix means = scratch.Vector(x.cols()).AsRow();
      scratch.backend().Run(
          op::ColumnSums{.functor = functor, .out = means, .in = operands, .valid = valid});
      const Eager by_group(scratch, means.Reshaped(groups, width));
      (by_group.RowSums() / frames / static_cast<float>(width)).CopyTo(by_group.view());
      return {scratch, means};
    }

    Scratch& scratch;
    int groups;
    CuSubMatrix x;
    CuSubMatrix valid;
    Eager frames;
    Eager mean;
    Eager scale;  // 1 / sqrt(variance + epsilon).
  };

  int groups_ = 0;
};

template <>
const Makers Family<LayerNorm>::kMakers = MakersOf<LayerNorm, GroupNorm>();

}  // namespace jebena
