// Makes features of speech into those of no speech at all, that still move as speech does and have
// the mean and the spread of a model's own training data. A fine-tuning keeps the model's answers
// to these as they were. That protects what it knew, where its data is not at hand, and contradicts
// no transcript.
#pragma once

#include <cstdint>

#include "matrix/matrix.h"

namespace jebena {

class Scrambler {
 public:
  enum class Features { kCepstra, kFilterBanks };

  // `statistics` are the global ones of CMVN. Without them, features keep their own mean and
  // spread.
  Scrambler(Features kind, int dim, DoubleMatrix statistics);

  // Reverses the sign of some cepstral coefficients, and half of the time the order of the frames.
  [[nodiscard]] Matrix Apply(const Matrix& features, uint64_t seed) const;

 private:
  Features kind_;
  DoubleMatrix statistics_;
  Matrix basis_;  // Orthonormal: from features to cepstra.
};

}  // namespace jebena
