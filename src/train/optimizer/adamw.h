// Adam with decoupled weight decay (Loshchilov and Hutter, 2019), after clipping the gradient's
// norm. It takes the plain gradient, and of a component's settings only the learning rate.
#pragma once

#include "base/options.h"
#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-vector.h"
#include "train/optimizer/optimizer.h"

namespace jebena {

struct AdamwOptions {
  void Bind(Options& options);
  void Validate() const;

  float beta1 = 0.9F;
  float beta2 = 0.999F;
  float epsilon = 1e-8F;
  float weight_decay = 0.01F;
  float max_gradient_norm = 1;
};

class Adamw final : public Optimizer {
 public:
  Adamw(const DeviceNetwork& network, const AdamwOptions& options);

  Gradient& BeginStep(Learning /*learning*/) override { return gradient_; }
  void Step(const StepOptions& options) override;
  Future<bool> EndStep() override;
  void Sync(StateScope scope, StateArchive& archive) override;
  void LogSummary() const override;

 private:
  void Clip();

  Backend& backend_;
  const DeviceTensors& model_;
  AdamwOptions options_;
  Gradient gradient_;
  CuMatrix means_;
  CuMatrix squares_;
  CuMatrix rates_;     // Per chunk.
  CuVector clipping_;  // The last factor, which is 0 if the gradient was not finite; and a count.
  int64_t steps_ = 0;
};

}  // namespace jebena
