// What Affine, Linear and Tdnn share: y = W x + b, with x the inputs at all time offsets. The input
// arrives as tiles, so it is never spliced.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "nnet/components/component.h"
#include "nnet/components/preconditioning.h"

namespace jebena {

class LinearMap : public Component {
 public:
  [[nodiscard]] const Matrix& weights() const { return weights_; }
  // Empty if there is none.
  [[nodiscard]] const Vector& bias() const { return bias_; }
  void SetParameters(Matrix weights, Vector bias);

  // 0 is off; otherwise W is pulled toward a semi-orthogonal matrix times this scale, or times any
  // scale if it is negative.
  [[nodiscard]] float orthonormal_constraint() const { return orthonormal_constraint_; }

  // Empty if the update is the plain gradient.
  [[nodiscard]] std::optional<TwoSidedPreconditioning> natural_gradient() const;

  // Kaldi preconditions a Tdnn for each node by itself, and on an even grid of times. Other maps
  // stack the rows of all their nodes.
  [[nodiscard]] virtual bool PreconditionsOnTimeGrid() const { return false; }

  void Validate() override;
  [[nodiscard]] int InputDim() const override { return weights_.cols(); }
  [[nodiscard]] int OutputDim() const final { return weights_.rows(); }
  [[nodiscard]] Traits GetTraits() const final {
    return {.takes_tiles = true, .takes_bfloat16 = true, .fusion = FusionRole::kGemm};
  }
  void Forward(const ForwardPass& pass) const final;
  void Backward(const BackwardPass& pass) const final;
  void AddGradient(const GradientPass& pass) const final;

 protected:
  enum class Bias { kWith, kWithout };

  // From matrix=, whose last column is the bias if there is one. False if the option is absent.
  bool InitializeFromFile(ConfigLine& config, Bias bias);
  // From input-dim=, output-dim= and param-stddev=.
  void InitializeWeights(ConfigLine& config, Initializer& initializer);
  // From bias-stddev=.
  void InitializeBias(ConfigLine& config, Initializer& initializer, float mean);

  Matrix weights_;
  Vector bias_;
  float orthonormal_constraint_ = 0;
  TwoSidedPreconditioning preconditioning_;

 private:
  [[nodiscard]] virtual bool UsesNaturalGradient() const { return false; }
};

// Null for any other component, and for none.
inline const LinearMap* AsLinearMap(const Component* component) {
  return dynamic_cast<const LinearMap*>(component);
}

// A new map of the given type, with `options` as in a config.
std::unique_ptr<Component> MakeLinearMap(std::string_view type, std::string_view options,
                                         Matrix weights, Vector bias);

}  // namespace jebena
