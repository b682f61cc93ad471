#include "feat/cepstrum.h"

#include <cmath>
#include <numbers>

namespace jebena {

void CepstrumOptions::Bind(Options& options) {
  options.Bind("num-ceps", coefficients, "Number of coefficients, the zeroth included");
  options.Bind("cepstral-lifter", lifter, "Boosts the higher coefficients; 0 for none");
}

Cepstrum::Cepstrum(const CepstrumOptions& options, int mel_bins) {
  using std::numbers::pi;
  Require(options.coefficients >= 1 && options.coefficients <= mel_bins,
          "--num-ceps must be from 1 to --num-mel-bins ({}), found {}", mel_bins,
          options.coefficients);
  basis_ = Matrix(options.coefficients, mel_bins);
  for (int q = 0; q < basis_.rows(); ++q) {
    const double lifter =
        options.lifter == 0 ? 1 : 1 + options.lifter / 2 * std::sin(pi * q / options.lifter);
    const double scale = lifter * std::sqrt((q == 0 ? 1.0 : 2.0) / mel_bins);
    for (int i = 0; i < mel_bins; ++i) {
      basis_(q, i) = static_cast<float>(scale * std::cos(pi * q * (i + 0.5) / mel_bins));
    }
  }
}

JEBENA_ALSO_FOR_AVX2 void Cepstrum::Apply(std::span<const Lanes> log_energies,
                                          std::span<Lanes> coefficients) const {
  for (int q = 0; q < basis_.rows(); ++q)
    coefficients[q] = WeightedSum(basis_.Row(q), log_energies);
}

}  // namespace jebena
