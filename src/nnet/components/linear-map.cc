#include "nnet/components/linear-map.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"
#include "nnet/components/component-io.h"
#include "nnet/components/gradient-pass.h"
#include "nnet/components/options.h"
#include "nnet/components/registry.h"

namespace jebena {

void LinearMap::SetParameters(Matrix weights, Vector bias) {
  weights_ = std::move(weights);
  bias_ = std::move(bias);
  Validate();
}

std::optional<TwoSidedPreconditioning> LinearMap::natural_gradient() const {
  if (!update() || update()->is_gradient || !UsesNaturalGradient()) return std::nullopt;
  return preconditioning_;
}

void LinearMap::Validate() {
  RequireDim("input-dim", weights_.cols());
  RequireDim("output-dim", weights_.rows());
  Require(bias_.empty() || Size(bias_) == weights_.rows(), "the bias has {} values for {} outputs",
          bias_.size(), weights_.rows());

  auto& [in, out] = preconditioning_;
  if (in.rank < 0) in.rank = std::min(20, (weights_.cols() + 1) / 2);
  if (out.rank < 0) out.rank = std::min(80, (weights_.rows() + 1) / 2);
  out.num_samples_history = in.num_samples_history;
  out.update_period = in.update_period;
  RequireValid(in);
  RequireValid(out);
}

bool LinearMap::InitializeFromFile(ConfigLine& config, Bias bias) {
  const std::optional<Matrix> found = FindTensor<Matrix>(config, "matrix");
  if (!found) return false;
  const Matrix& matrix = *found;
  const auto name = config.Get<std::string>("matrix");
  const int input_dim = matrix.cols() - (bias == Bias::kWith ? 1 : 0);
  Require(input_dim > 0, "{}: a matrix of {} columns is too narrow", name, matrix.cols());
  weights_ = matrix.Block(0, matrix.rows(), 0, input_dim);
  for (int row = 0; bias == Bias::kWith && row < matrix.rows(); ++row) {
    bias_.push_back(matrix(row, input_dim));
  }
  for (const auto& [option, dim] :
       {std::pair("input-dim", input_dim), {"output-dim", matrix.rows()}}) {
    const int stated = config.Get(option, dim);
    Require(stated == dim, "{}={}, but {} gives {}", option, stated, name, dim);
  }
  return true;
}

void LinearMap::InitializeWeights(ConfigLine& config, Initializer& initializer) {
  const int input_dim = GetDim(config, "input-dim");
  const int output_dim = GetDim(config, "output-dim");
  const int64_t cols = input_dim * std::ssize(TimeOffsets());
  const float stddev = config.Get("param-stddev", 1 / std::sqrt(static_cast<float>(cols)));
  weights_ = initializer.GaussianMatrix(output_dim, cols, stddev);
}

void LinearMap::InitializeBias(ConfigLine& config, Initializer& initializer, float mean) {
  bias_ = initializer.GaussianVector(weights_.rows(), mean, config.Get("bias-stddev", 1.0F));
}

void LinearMap::Forward(const ForwardPass& pass) const {
  const bool adds_bias = !bias_.empty() && pass.mode == WriteMode::kOverwrite;
  pass.backend.Run(op::TdnnGemm{pass.out,
                                pass.in_tiles,
                                pass.model.Of(weights_),
                                adds_bias ? pass.model.Of(bias_) : CuSubMatrix(),
                                pass.mode,
                                pass.fusion.applies_relu,
                                {},
                                pass.precision});
}

void LinearMap::Backward(const BackwardPass& pass) const {
  pass.backend.Run(op::TdnnGemmBackward{pass.in_deriv_tiles, pass.out_deriv,
                                        pass.model.Of(weights_), pass.precision,
                                        pass.fusion.start});
}

void LinearMap::AddGradient(const GradientPass& pass) const {
  pass.AddOuterProducts(
      {pass.gradient.Of(weights_), bias_.empty() ? CuSubMatrix() : pass.gradient.Of(bias_)},
      pass.calls, natural_gradient());
}

std::unique_ptr<Component> MakeLinearMap(std::string_view type, std::string_view options,
                                         Matrix weights, Vector bias) {
  std::unique_ptr<Component> component = MakeBlankComponent(type);
  ConfigLine config(fmt::format("component {}", options));
  ConfigureSettings(*component, config);
  dynamic_cast<LinearMap&>(*component).SetParameters(std::move(weights), std::move(bias));
  return component;
}

}  // namespace jebena
