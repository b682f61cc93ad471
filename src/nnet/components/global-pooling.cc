#include <array>

#include "nnet/components/choice.h"
#include "nnet/components/component.h"
#include "nnet/components/pass.h"
#include "nnet/config-line.h"

namespace jebena {

class GlobalPooling final : public ComponentOf<GlobalPooling, WithDim> {
 public:
  static constexpr std::string_view kType = "GlobalPoolingComponent";
  static constexpr ComponentHelp kHelp = {
      "One row per sequence, at t = 0, from all its frames that are on. The mode is max (the "
      "default), avg, sum, pnorm, first or last. The gradient of max goes to the earliest "
      "maximum. Kaldi cannot read it.",
      "dim! mode p=2"};

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Required<SelfStored>("Mode", "", mode_);
    field.Setting("P", "p", p_, 2);
  }

  void Initialize(ConfigLine& config, Initializer& /*initializer*/) override {
    mode_.Choose(config.Get<std::string>("mode", "max"));
  }
  void Validate() override {
    RequireDim("dim", dim_);
    Require(p_ >= 1, "p must be at least 1, found {}", p_);
  }

  [[nodiscard]] std::string Details() const override { return mode_.Describe(); }
  [[nodiscard]] Traits GetTraits() const override { return {.backward_reads_input = true}; }
  [[nodiscard]] std::optional<Window> InputWindow() const override {
    return Window{.is_whole_sequence = true};
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::PoolFrames{pass.out, pass.memo.Resize(pass.out.rows(), dim_), pass.in(),
                                    pass.window, How()});
  }

  void Backward(const BackwardPass& pass) const override {
    pass.backend.Run(op::PoolFramesBackward{pass.in_deriv(), pass.memo.view(), pass.in(),
                                            pass.out_deriv, pass.readers, How()});
  }

 private:
  // In the order of op::FramePooling::Mode.
  static constexpr std::array<std::string_view, 6> kModes = {"max",   "avg",   "sum",
                                                             "pnorm", "first", "last"};

  [[nodiscard]] op::FramePooling How() const {
    return {static_cast<op::FramePooling::Mode>(mode_.number()), p_};
  }

  Choice mode_{"mode", kModes};
  float p_ = 0;
};

template <>
const Makers Family<GlobalPooling>::kMakers = MakersOf<GlobalPooling>();

}  // namespace jebena
