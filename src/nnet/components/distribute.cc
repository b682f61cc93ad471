#include "nnet/components/component.h"
#include "nnet/components/options.h"

namespace jebena {

// Spreads the K blocks of a row over K values of x. The plan does that by itself.
class Distribute final : public ComponentOf<Distribute, WithoutPasses> {
 public:
  static constexpr std::string_view kType = "DistributeComponent";

  void Fields(const FieldVisitor& field) override {
    field.Required("InputDim", "input-dim", input_dim_);
    field.Required("OutputDim", "output-dim", output_dim_);
  }

  void Validate() override { RequireDivides("output-dim", output_dim_, "input-dim", input_dim_); }

  [[nodiscard]] int InputDim() const override { return input_dim_; }
  [[nodiscard]] int OutputDim() const override { return output_dim_; }
  [[nodiscard]] Traits GetTraits() const override { return {.spreads_over_x = true}; }

 private:
  int input_dim_ = 0;
  int output_dim_ = 0;
};

template <>
const Makers Family<Distribute>::kMakers = MakersOf<Distribute>();

}  // namespace jebena
