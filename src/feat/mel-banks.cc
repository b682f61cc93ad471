#include "feat/mel-banks.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/integers.h"

namespace jebena {
namespace {

constexpr int kMinBins = 3;
constexpr int kMaxBins = 1 << 12;

double ToMel(double hertz) { return 1127 * std::log1p(hertz / 700); }
double ToHertz(double mel) { return 700 * std::expm1(mel / 1127); }

struct Band {
  double low;
  double high;
};

// Divides the frequencies of an inner band by `factor`, and joins that line to the fixed ends of
// the whole band.
class FrequencyWarp {
 public:
  FrequencyWarp(Band whole, Band inner, double factor)
      : whole_(whole),
        inner_{inner.low * std::max(1.0, factor), inner.high * std::min(1.0, factor)},
        factor_(factor) {
    Require(whole.low < inner.low && inner.low < inner.high && inner.high < whole.high,
            "--vtln-low and --vtln-high ({} to {} Hz) must lie inside the filters' {} to {} Hz",
            inner.low, inner.high, whole.low, whole.high);
    Require(factor > 0 && inner_.low < inner_.high,
            "the VTLN warp must be between {:.3g} and {:.3g}, found {:g}", inner.low / inner.high,
            inner.high / inner.low, factor);
  }

  double operator()(double hertz) const {
    const auto towards = [&](double end, double knee) {
      return std::lerp(end, knee / factor_, (hertz - end) / (knee - end));
    };
    if (hertz < inner_.low) return towards(whole_.low, inner_.low);
    if (hertz > inner_.high) return towards(whole_.high, inner_.high);
    return hertz / factor_;
  }

 private:
  Band whole_;
  Band inner_;
  double factor_;
};

// In mel. Filter i rises from corner i, peaks at corner i + 1 and ends at corner i + 2.
std::vector<double> Corners(const MelOptions& options, double nyquist, float warp_factor) {
  const Band band = {options.low_frequency,
                     options.high_frequency + (options.high_frequency <= 0 ? nyquist : 0)};
  Require(options.bins >= kMinBins && options.bins <= kMaxBins,
          "--num-mel-bins must be from {} to {}, found {}", kMinBins, kMaxBins, options.bins);
  Require(band.low >= 0 && band.low < band.high && band.high <= nyquist,
          "--low-freq and --high-freq give {} to {} Hz, which is not a band within 0 to {} Hz",
          band.low, band.high, nyquist);

  std::vector<double> corners(options.bins + 2);
  for (int i = 0; i < Size(corners); ++i) {
    corners[i] = std::lerp(ToMel(band.low), ToMel(band.high), i / (options.bins + 1.0));
  }
  if (warp_factor == 1) return corners;
  const Band inner = {options.vtln_low, options.vtln_high + (options.vtln_high < 0 ? nyquist : 0)};
  const FrequencyWarp warp(band, inner, warp_factor);
  for (double& corner : corners) corner = ToMel(warp(ToHertz(corner)));
  return corners;
}

}  // namespace

void MelOptions::Bind(Options& options) {
  options.Bind("num-mel-bins", bins, "Number of triangular filters");
  options.Bind("low-freq", low_frequency, "Lower edge of the filters, in Hz");
  options.Bind("high-freq", high_frequency, "Upper edge; if 0 or less, added to half the rate");
  options.Bind("vtln-low", vtln_low, "Lower knee of the VTLN warp, in Hz");
  options.Bind("vtln-high", vtln_high, "Upper knee; if negative, added to half the rate");
  options.Ignore("debug-mel");
}

MelBanks::MelBanks(const MelOptions& options, const SpectrumShape& shape, float warp)
    : warp_(warp) {
  const std::vector<double> corners = Corners(options, shape.sample_frequency / 2.0, warp);
  std::vector<double> mels(shape.fft_size / 2);
  for (int bin = 0; bin < Size(mels); ++bin) {
    mels[bin] = ToMel(static_cast<double>(shape.sample_frequency) * bin / shape.fft_size);
  }

  filters_.resize(options.bins);
  for (int i = 0; i < options.bins; ++i) {
    const double left = corners[i];
    const double peak = corners[i + 1];
    const double right = corners[i + 2];
    Filter& filter = filters_[i];
    auto mel = std::upper_bound(mels.begin(), mels.end(), left);
    filter.first_bin = static_cast<int>(mel - mels.begin());
    for (; mel != mels.end() && *mel < right; ++mel) {
      filter.weights.push_back(static_cast<float>(
          std::min((*mel - left) / (peak - left), (right - *mel) / (right - peak))));
    }
  }
}

Matrix MelBanks::ToMatrix(int bins) const {
  Matrix matrix(Size(filters_), bins);
  for (int i = 0; i < matrix.rows(); ++i) {
    std::ranges::copy(filters_[i].weights, matrix.Row(i).begin() + filters_[i].first_bin);
  }
  return matrix;
}

int MelBanks::CountEmptyFilters() const {
  return static_cast<int>(std::count_if(filters_.begin(), filters_.end(),
                                        [](const Filter& f) { return f.weights.empty(); }));
}

JEBENA_ALSO_FOR_AVX2 void MelBanks::Apply(std::span<const Lanes> spectrum,
                                          std::span<Lanes> energies) const {
  for (size_t i = 0; i < filters_.size(); ++i) {
    energies[i] = WeightedSum(filters_[i].weights, spectrum.subspan(filters_[i].first_bin));
  }
}

}  // namespace jebena
