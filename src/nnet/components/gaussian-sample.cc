#include "cudamatrix/cu-rand.h"
#include "cudamatrix/eager.h"
#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

class GaussianSample final : public ComponentOf<GaussianSample> {
 public:
  static constexpr std::string_view kType = "GaussianSampleComponent";
  static constexpr ComponentHelp kHelp = {
      "The code of a variational autoencoder. A row of x is dim means m and dim log variances v. "
      "A row of y is the sample z = m + exp(v / 2) * noise, which in test mode is m, and then "
      "minus the KL divergence from the standard normal, the sum of (1 + v - m^2 - exp v) / 2. "
      "Kaldi cannot read it.",
      "dim! test-mode=false"};

  void Fields(const FieldVisitor& field) override {
    field.Required("Dim", "dim", dim_);
    field.Setting("TestMode", "test-mode", test_mode_, false);
  }

  void Validate() override { RequireDim("dim", dim_); }

  [[nodiscard]] int InputDim() const override { return 2 * dim_; }
  [[nodiscard]] int OutputDim() const override { return dim_ + 1; }
  [[nodiscard]] Traits GetTraits() const override {
    return {.backward_reads_input = true, .backward_reads_output = true, .is_random = true};
  }

  void Forward(const ForwardPass& pass) const override {
    Scratch scratch(pass.backend);
    const Eager m(scratch, pass.in().Cols(0, dim_));
    const Eager v(scratch, pass.in().Cols(dim_, dim_));
    ((v + 1 - v.Map(kExp) - m * m).RowSums() * 0.5F).CopyTo(pass.out.Cols(dim_, 1));
    if (test_mode_) return m.CopyTo(pass.out.Cols(0, dim_));
    const Eager uniform(scratch, scratch.Matrix(pass.out.rows(), 2 * dim_));
    CuRand(pass.backend, pass.seed).Uniform(uniform.view());
    const Eager noise = uniform.Cols(0, dim_).Map(kBoxMuller, {uniform.Cols(dim_, dim_)});
    (v * 0.5F).Map(kExp).Map(kMultiplyAdd, {noise, m}).CopyTo(pass.out.Cols(0, dim_));
  }

  void Backward(const BackwardPass& pass) const override {
    Scratch scratch(pass.backend);
    const Eager m(scratch, pass.in().Cols(0, dim_));
    const Eager v(scratch, pass.in().Cols(dim_, dim_));
    const Eager z(scratch, pass.out.Cols(0, dim_));
    const Eager dz(scratch, pass.out_deriv.Cols(0, dim_));
    const CuSubMatrix weight = pass.out_deriv.Cols(dim_, 1);
    (dz - m * weight).CopyTo(pass.in_deriv().Cols(0, dim_));
    ((dz * (z - m) - (v.Map(kExp) - 1) * weight) * 0.5F).CopyTo(pass.in_deriv().Cols(dim_, dim_));
  }

 private:
  using enum Functor;

  int dim_ = 0;
  bool test_mode_ = false;
};

template <>
const Makers Family<GaussianSample>::kMakers = MakersOf<GaussianSample>();

}  // namespace jebena
