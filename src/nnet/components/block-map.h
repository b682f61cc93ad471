// What the affine maps with a block-diagonal matrix share: y_k = W_k x_k + b_k for each block k of
// a row.
#pragma once

#include "cudamatrix/cu-block-matrix.h"
#include "nnet/components/component.h"
#include "nnet/components/gradient-pass.h"

namespace jebena {

class BlockMap : public Trainable<> {
 public:
  [[nodiscard]] int InputDim() const override { return blocks_ * weights_.cols(); }
  [[nodiscard]] int OutputDim() const final { return blocks_ * BlockRows(); }
  [[nodiscard]] Traits GetTraits() const final { return {}; }

  void Forward(const ForwardPass& pass) const override { Map(pass, pass.in()); }
  void Backward(const BackwardPass& pass) const override { MapBack(pass, pass.in_deriv()); }
  void AddGradient(const GradientPass& pass) const override;

 protected:
  // With param-stddev=.
  void InitializeWeights(ConfigLine& config, Initializer& initializer, int rows, int cols);
  void ValidateTensors() const;

  void Map(const ForwardPass& pass, const CuSubMatrix& x) const;
  void MapBack(const BackwardPass& pass, const CuSubMatrix& x_deriv) const;
  [[nodiscard]] GradientTarget TargetIn(const GradientPass& pass) const;
  void AddBlockGradient(const GradientPass& pass, const GradientTarget& target,
                        const CuSubMatrix& y_deriv, const CuSubMatrix& x) const;

  int blocks_ = 0;
  Matrix weights_;  // The one block that all share, or all of them, one below another.
  Vector bias_;

 private:
  [[nodiscard]] virtual int BlockRows() const { return weights_.rows(); }
  [[nodiscard]] CuBlockMatrix Diagonal(Device device, const CuSubMatrix& stacked) const {
    return {device, stacked, BlockRows(), blocks_};
  }
};

}  // namespace jebena
