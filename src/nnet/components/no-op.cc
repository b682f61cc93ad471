#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

class NoOp final : public ComponentOf<NoOp, WithDim> {
 public:
  static constexpr std::string_view kType = "NoOpComponent";
  static constexpr ComponentHelp kHelp = {
      "y = x. It gives a name to a descriptor, and can scale the derivative.",
      "dim! backprop-scale=1"};

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    // It was once stored as a nonlinearity.
    Vector averages;
    double count = 0;
    field.Obsolete("ValueAvg", averages);
    field.Obsolete("DerivAvg", averages);
    field.Obsolete("Count", count);
    field.Obsolete("OderivRms", averages);
    for (const char* token : {"OderivCount", "NumDimsSelfRepaired", "NumDimsProcessed"}) {
      field.Obsolete(token, count);
    }
    field.Setting("BackpropScale", "backprop-scale", backprop_scale_, 1);
  }

  [[nodiscard]] Traits GetTraits() const override {
    return {.in_place = true, .takes_bfloat16 = true, .fusion = FusionRole::kIdentity};
  }

  void Forward(const ForwardPass& pass) const override {
    pass.backend.Run(op::Copy(pass.out, pass.in()));
  }

  void Backward(const BackwardPass& pass) const override {
    pass.backend.Run(op::Copy(pass.in_deriv(), pass.out_deriv, backprop_scale_));
  }

 private:
  float backprop_scale_ = 1;
};

template <>
const Makers Family<NoOp>::kMakers = MakersOf<NoOp>();

}  // namespace jebena
