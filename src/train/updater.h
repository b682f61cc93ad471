// Moves a network along its gradient, written once for all components. The gradient is in its own
// units: each component's learning rate is applied here. The statistics that travel with it know no
// rate, but otherwise move as the parameters do.
#pragma once

#include <cstdint>
#include <vector>

#include "cudamatrix/cu-vector.h"
#include "nnet/computer/gradient.h"

namespace jebena {

struct UpdateStep {
  float scale = 1;
  // The weight of the L2 term's derivative, before each component's own l2-regularize.
  float l2_scale = 0;
  // The largest change of all parameters together; 0 for no limit.
  float max_change = 0;
  // Multiplies that and each component's own max-change.
  float max_change_scale = 1;
  // What stays of the gradient, unclipped, for the next step.
  float momentum = 0;
};

class Updater {
 public:
  Updater(const DeviceNetwork& network, const Gradient& gradient);

  // Returns whether the change is finite. If not, it is dropped, and the momentum with it.
  [[nodiscard]] Future<bool> Apply(const UpdateStep& step);

  // How often each limit was enforced.
  void LogLimits() const;

 private:
  struct Trained {
    int component;
    UpdateSettings settings;
  };

  void Regularize(const Trained& trained, float l2_scale);
  // Adds the squares of the component's gradient to the scalar `sum`.
  void Measure(const Trained& trained, const CuSubMatrix& sum);
  void Move(const Trained& trained, const CuSubMatrix& share, float scale);
  // `is_finite` is 1 or 0.
  void DecayGradient(const Trained& trained, const CuSubMatrix& is_finite, float momentum);

  const DeviceNetwork& network_;
  Backend& backend_;
  const DeviceTensors& gradient_;
  std::vector<Trained> trained_;
  CuVector row_squares_;
  // The operands of op::MaxChange, with a column for each of `trained_`.
  CuMatrix rates_and_limits_;
  CuVector squares_;
  CuVector shares_;
  CuVector times_clipped_;
  int64_t steps_ = 0;
};

}  // namespace jebena
