// Kaldi's gradient clipping. Each component's change is clipped to its own max-change, and then the
// change of all together to --max-param-change. It all happens on the device.
#pragma once

#include "cudamatrix/cu-vector.h"
#include "nnet/computer/device-network.h"
#include "train/state-archive.h"

namespace jebena {

class MaxChange {
 public:
  // A limit of 0 is none.
  MaxChange(const DeviceNetwork& network, float global_limit);

  // For a step of `scale` times the learning rates along a direction whose chunks have the squared
  // lengths `chunk_squares`, with all limits multiplied by `limit_scale`.
  void Clip(const CuSubMatrix& chunk_squares, float scale, float limit_scale);

  // What that leaves of each component's change, as a column, and of the whole. All are 0 if the
  // change is not finite.
  [[nodiscard]] CuSubMatrix factors() const {
    return factors_.view().AsColumn().Rows(0, components_);
  }
  [[nodiscard]] CuSubVector global_factor() const { return factors_.view().Range(components_, 1); }

  void Sync(StateArchive& archive);

  // How often each limit was enforced.
  void LogSummary() const;

 private:
  const DeviceNetwork& network_;
  int components_;
  float global_limit_;
  CuSparseMatrix chunks_of_components_;
  CuMatrix rates_;
  CuMatrix limits_;
  // A value for each component, and then one for the whole.
  CuVector factors_;
  CuVector times_clipped_;
  int64_t steps_ = 0;
};

}  // namespace jebena
