// The orthonormal cosine transform (DCT-II) of log mel energies, with coefficient q scaled by the
// lifter 1 + (Q / 2) sin(pi q / Q).
#pragma once

#include <span>

#include "base/options.h"
#include "feat/lanes.h"
#include "matrix/matrix.h"

namespace jebena {

struct CepstrumOptions {
  void Bind(Options& options);

  int coefficients = 13;
  float lifter = 22;
};

class Cepstrum {
 public:
  Cepstrum(const CepstrumOptions& options, int mel_bins);

  [[nodiscard]] int dim() const { return basis_.rows(); }

  [[nodiscard]] const Matrix& basis() const { return basis_; }

  void Apply(std::span<const Lanes> log_energies, std::span<Lanes> coefficients) const;

 private:
  Matrix basis_;
};

}  // namespace jebena
