#include "nnet/components/block-map.h"

#include <cmath>

#include "base/integers.h"
#include "nnet/components/initializer.h"
#include "nnet/components/options.h"

namespace jebena {

void BlockMap::InitializeWeights(ConfigLine& config, Initializer& initializer, int rows, int cols) {
  const float stddev = config.Get("param-stddev", 1 / std::sqrt(static_cast<float>(cols)));
  weights_ = initializer.GaussianMatrix(rows, cols, stddev);
}

void BlockMap::ValidateTensors() const {
  Require(!weights_.empty(), "the matrix is empty");
  Require(Size(bias_) == weights_.rows(), "the bias has {} values for {} rows", bias_.size(),
          weights_.rows());
  ProductOfDims("the blocks of the input", {blocks_, weights_.cols()});
  ProductOfDims("the output", {blocks_, BlockRows()});
}

void BlockMap::Map(const ForwardPass& pass, const CuSubMatrix& x) const {
  pass.backend.Run(op::Fill(pass.out, pass.model.Of(bias_)));
  Diagonal({pass.backend, pass.precision}, pass.model.Of(weights_)).AddForward(pass.out, x);
}

void BlockMap::MapBack(const BackwardPass& pass, const CuSubMatrix& x_deriv) const {
  Diagonal({pass.backend, pass.precision}, pass.model.Of(weights_))
      .SetBackward(x_deriv, pass.out_deriv);
}

GradientTarget BlockMap::TargetIn(const GradientPass& pass) const {
  return {pass.gradient.Of(weights_), pass.gradient.Of(bias_)};
}

void BlockMap::AddBlockGradient(const GradientPass& pass, const GradientTarget& target,
                                const CuSubMatrix& y_deriv, const CuSubMatrix& x) const {
  Diagonal({pass.backend, pass.precision}, target.weights).AddGradient(y_deriv, x);
  for (int col = 0; col < OutputDim(); col += Size(bias_)) {
    pass.backend.Run(op::AddColumnSums(target.bias, y_deriv.Cols(col, Size(bias_))));
  }
}

void BlockMap::AddGradient(const GradientPass& pass) const {
  for (const GradientCall& call : pass.calls) {
    AddBlockGradient(pass, TargetIn(pass), call.out_deriv, call.in());
  }
}

}  // namespace jebena
