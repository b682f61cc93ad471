#include "nnet/components/component.h"
#include "nnet/components/options.h"
#include "nnet/components/pass.h"

namespace jebena {

// The product of the input's blocks, element by element.
class ElementwiseProduct final : public ComponentOf<ElementwiseProduct> {
 public:
  static constexpr std::string_view kType = "ElementwiseProductComponent";

  void Fields(const FieldVisitor& field) override {
    field.Required("InputDim", "input-dim", input_dim_);
    field.Required("OutputDim", "output-dim", output_dim_);
  }

  void Validate() override {
    RequireDivides("output-dim", output_dim_, "input-dim", input_dim_);
    Require(input_dim_ > output_dim_, "input-dim must be at least twice output-dim");
  }

  [[nodiscard]] int InputDim() const override { return input_dim_; }
  [[nodiscard]] int OutputDim() const override { return output_dim_; }
  [[nodiscard]] Traits GetTraits() const override { return {.backward_reads_input = true}; }

  void Forward(const ForwardPass& pass) const override {
    for (int k = 1; k < Blocks(); ++k) {
      pass.backend.Run(
          op::MultiplyAdd(pass.out, k == 1 ? Block(pass.in(), 0) : pass.out, Block(pass.in(), k)));
    }
  }

  // Each block gets the product of those before it, and then that of those after it, which gathers
  // in the first block.
  void Backward(const BackwardPass& pass) const override {
    const auto x = [&](int k) { return Block(pass.in(), k); };
    const auto dx = [&](int k) { return Block(pass.in_deriv(), k); };
    for (int k = 1; k < Blocks(); ++k) {
      pass.backend.Run(op::MultiplyAdd(dx(k), k == 1 ? pass.out_deriv : dx(k - 1), x(k - 1)));
    }
    CuSubMatrix after = x(Blocks() - 1);
    for (int k = Blocks() - 2; k > 0; --k) {
      pass.backend.Run(op::MultiplyAdd(dx(k), dx(k), after));
      pass.backend.Run(op::MultiplyAdd(dx(0), after, x(k)));
      after = dx(0);
    }
    pass.backend.Run(op::MultiplyAdd(dx(0), after, pass.out_deriv));
  }

 private:
  [[nodiscard]] int Blocks() const { return input_dim_ / output_dim_; }
  [[nodiscard]] CuSubMatrix Block(const CuSubMatrix& x, int k) const {
    return x.Cols(k * output_dim_, output_dim_);
  }

  int input_dim_ = 0;
  int output_dim_ = 0;
};

template <>
const Makers Family<ElementwiseProduct>::kMakers = MakersOf<ElementwiseProduct>();

}  // namespace jebena
