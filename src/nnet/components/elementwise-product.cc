#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

class ElementwiseProduct final : public ComponentOf<ElementwiseProduct, WithTwoDims<>> {
 public:
  static constexpr std::string_view kType = "ElementwiseProductComponent";
  static constexpr ComponentHelp kHelp = {
      "The product of the input's blocks, each as wide as the output, element by element.",
      "input-dim! output-dim!"};

  void Validate() override {
    WithTwoDims::Validate();
    Require(input_dim_ > output_dim_, "input-dim must be at least twice output-dim");
  }

  [[nodiscard]] Traits GetTraits() const override { return {.backward_reads_input = true}; }

  void Forward(const ForwardPass& pass) const override {
    const CuSubMatrix x = pass.in().ColumnBlocks(Ratio());
    for (int k = 1; k < Ratio(); ++k) {
      pass.backend.Run(op::MultiplyAdd(pass.out, k == 1 ? x.Item(0) : pass.out, x.Item(k)));
    }
  }

  // Each block gets the product of those before it, and then that of those after it, which gathers
  // in the first block.
  void Backward(const BackwardPass& pass) const override {
    const auto x = [&](int k) { return pass.in().ColumnBlocks(Ratio()).Item(k); };
    const auto dx = [&](int k) { return pass.in_deriv().ColumnBlocks(Ratio()).Item(k); };
    for (int k = 1; k < Ratio(); ++k) {
      pass.backend.Run(op::MultiplyAdd(dx(k), k == 1 ? pass.out_deriv : dx(k - 1), x(k - 1)));
    }
    CuSubMatrix after = x(Ratio() - 1);
    for (int k = Ratio() - 2; k > 0; --k) {
      pass.backend.Run(op::MultiplyAdd(dx(k), dx(k), after));
      pass.backend.Run(op::MultiplyAdd(dx(0), after, x(k)));
      after = dx(0);
    }
    pass.backend.Run(op::MultiplyAdd(dx(0), after, pass.out_deriv));
  }
};

template <>
const Makers Family<ElementwiseProduct>::kMakers = MakersOf<ElementwiseProduct>();

}  // namespace jebena
