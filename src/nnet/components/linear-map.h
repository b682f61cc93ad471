// What Affine, Linear, Tdnn and their kin share: y = W x + b, with x the inputs at all time
// offsets.
//
// The input arrives as tiles, so it is never spliced. Backward() gives only the input's derivative:
// the gradient, D'[X 1], is a step of its own in the plan, where natural gradient can take it over.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "nnet/components/component.h"

namespace jebena {

// For the inputs and for the output derivatives.
struct NaturalGradientSettings {
  int rank_in = -1;
  int rank_out = -1;
  float alpha_in = 4;
  float alpha_out = 4;
  float num_samples_history = 2000;
  int update_period = 4;
};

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
  [[nodiscard]] std::optional<NaturalGradientSettings> natural_gradient() const;

  // Kaldi preconditions a Tdnn for each node by itself, and on an even grid of times. Other maps
  // stack the rows of all their nodes.
  [[nodiscard]] virtual bool PreconditionsOnTimeGrid() const { return false; }

  void Validate() override;
  [[nodiscard]] int InputDim() const override { return weights_.cols(); }
  [[nodiscard]] int OutputDim() const final { return weights_.rows(); }
  [[nodiscard]] Traits GetTraits() const final { return {}; }
  void Forward(const ForwardPass& pass) const final;
  void Backward(const BackwardPass& pass) const final;

 protected:
  enum class Bias { kWith, kWithout };

  // From matrix=, whose last column is the bias if there is one. False if the option is absent.
  bool InitializeFromFile(ConfigLine& config, Bias bias);
  // From input-dim=, output-dim= and param-stddev=.
  void InitializeWeights(ConfigLine& config, Initializer& initializer);
  // From bias-stddev=.
  void InitializeBias(ConfigLine& config, Initializer& initializer, float mean);
  void RequireBias() const;

  Matrix weights_;
  Vector bias_;
  float orthonormal_constraint_ = 0;
  NaturalGradientSettings preconditioning_;

 private:
  [[nodiscard]] virtual bool UsesNaturalGradient() const { return false; }
};

// A new map of the given type, with `options` as in a config.
std::unique_ptr<Component> MakeLinearMap(std::string_view type, std::string_view options,
                                         Matrix weights, Vector bias);

}  // namespace jebena
