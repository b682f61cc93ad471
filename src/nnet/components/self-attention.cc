#include <cmath>

#include "base/limits.h"
#include "cudamatrix/scratch.h"
#include "nnet/components/choice.h"
#include "nnet/components/whole-sequence.h"
#include "nnet/config-line.h"

namespace jebena {

// op::SelfAttention has the formula. The maps before and after it are components of their own.
class SelfAttention final : public ComponentOf<SelfAttention, OnWholeSequences<>> {
 public:
  static constexpr std::string_view kType = "SelfAttentionComponent";
  static constexpr ComponentHelp kHelp = {
      "Multi-head scaled dot-product attention over a whole sequence. A row of the input is the "
      "queries of all heads, their keys and their values. positions is none (the default), "
      "rotary or relative, for which each head has 2 * max-distance + 1 further columns, added "
      "to the scores by distance. The window is in frames, and -1 is no limit. Kaldi cannot read "
      "it.",
      "num-heads! head-dim! positions max-distance=16 num-left-inputs=-1 num-right-inputs=-1 "
      "time-stride=1"};

  void Fields(const FieldVisitor& field) override {
    field.Required("NumHeads", "num-heads", heads_.count);
    field.Required("HeadDim", "head-dim", heads_.head_dim);
    field.Required<SelfStored>("Positions", "", positions_);
    field.Setting("MaxDistance", "max-distance", max_distance_, 16);
    field.Setting("NumLeftInputs", "num-left-inputs", left_, -1);
    field.Setting("NumRightInputs", "num-right-inputs", right_, -1);
    StrideField(field);
    field.Derived(frequencies_);
  }

  void Initialize(ConfigLine& config, Initializer& /*initializer*/) override {
    positions_.Choose(config.Get<std::string>("positions", "none"));
  }

  void Validate() override {
    RequireDim("num-heads", heads_.count);
    RequireDim("head-dim", heads_.head_dim);
    RequireDim("max-distance", max_distance_);
    RequireDim("time-stride", stride_);
    for (const int inputs : {left_, right_}) {
      Require(inputs >= -1 && inputs <= kMaxDim,
              "a number of inputs must be from -1 to {}, found {}", kMaxDim, inputs);
    }
    Require(!IsRotary() || heads_.head_dim % 2 == 0,
            "rotary positions need an even head-dim, found {}", heads_.head_dim);
    heads_.max_distance = positions_.number() == kRelative ? max_distance_ : 0;
    heads_.left = left_ < 0 ? op::AttentionHeads::kWholeSequence : left_;
    heads_.right = right_ < 0 ? op::AttentionHeads::kWholeSequence : right_;
    Require(3 * heads_.head_dim + heads_.terms_per_head() <= kMaxDim / heads_.count,
            "the input dim is beyond the limit of {}", kMaxDim);
  }

  void PrepareToRun(std::string_view /*name*/) override {
    constexpr double kLongestWavelength = 10'000;
    frequencies_.resize(IsRotary() ? heads_.head_dim / 2 : 0);
    for (int j = 0; j < Size(frequencies_); ++j)
      frequencies_[j] =
          static_cast<float>(std::pow(kLongestWavelength, -2.0 * j / heads_.head_dim));
  }

  [[nodiscard]] std::string Details() const override { return positions_.Describe(); }
  [[nodiscard]] int InputDim() const override { return heads_.input_dim(); }
  [[nodiscard]] int OutputDim() const override { return heads_.dim(); }
  [[nodiscard]] Traits GetTraits() const override {
    return {.backward_reads_input = true, .sequence_stride = stride_};
  }

  void Forward(const ForwardPass& pass) const override {
    Scratch scratch(pass.backend);
    pass.backend.Run(op::SelfAttention{pass.out, Input(scratch, pass), SequencesOf(pass), heads_});
  }

  void Backward(const BackwardPass& pass) const override {
    Scratch scratch(pass.backend);
    pass.backend.Run(op::SelfAttentionBackward{pass.in_deriv(), Input(scratch, pass),
                                               pass.out_deriv, SequencesOf(pass), heads_});
    if (!IsRotary()) return;
    op::Rotate back = Rotation(pass, pass.in_deriv(), pass.in_deriv());
    back.turns_back = true;
    pass.backend.Run(back);
  }

 private:
  enum Positions { kNone, kRotary, kRelative };
  static constexpr std::array<std::string_view, 3> kPositions = {"none", "rotary", "relative"};

  [[nodiscard]] bool IsRotary() const { return positions_.number() == kRotary; }

  // Of the queries and the keys.
  [[nodiscard]] op::Rotate Rotation(const Pass& pass, const CuSubMatrix& out,
                                    const CuSubMatrix& in) const {
    return {out, in, pass.model.Of(frequencies_), pass.sequences, 2 * heads_.count};
  }

  CuSubMatrix Input(Scratch& scratch, const Pass& pass) const {
    if (!IsRotary()) return pass.in();
    const CuSubMatrix rotated = scratch.Matrix(pass.in().rows(), pass.in().cols());
    pass.backend.Run(Rotation(pass, rotated, pass.in()));
    return rotated;
  }

  op::AttentionHeads heads_;
  Choice positions_{"positions", kPositions};
  int max_distance_ = 0;
  int left_ = 0;
  int right_ = 0;
  Vector frequencies_;
};

template <>
const Makers Family<SelfAttention>::kMakers = MakersOf<SelfAttention>();

}  // namespace jebena
