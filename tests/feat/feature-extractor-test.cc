#include "feat/feature-extractor.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>
#include <string>

#include "base/integers.h"
#include "base/text.h"
#include "feat/test-signals.h"

namespace jebena {
namespace {

using std::numbers::pi;

// The oracle: the manual's formulas in double, with a direct Fourier transform.
class Reference {
 public:
  explicit Reference(const FeatureOptions& options)
      : o_(options),
        rate_(options.frame.sample_frequency),
        length_(static_cast<int>(rate_ * 0.001 * options.frame.length_ms)),
        shift_(static_cast<int>(rate_ * 0.001 * options.frame.shift_ms)),
        size_(options.round_to_power_of_two ? 1 << static_cast<int>(std::ceil(std::log2(length_)))
                                            : length_) {}

  std::vector<DoubleVector> Compute(const Vector& signal) const {
    std::vector<DoubleVector> rows;
    const int n = Size(signal);
    const bool snip = o_.frame.snip_edges;
    for (int t = 0; snip ? t * shift_ + length_ <= n : t < (n + shift_ / 2) / shift_; ++t) {
      DoubleVector frame;
      for (int k = 0; k < length_; ++k) {
        int i = t * shift_ + k + (snip ? 0 : shift_ / 2 - length_ / 2);
        while (i < 0 || i >= n) i = i < 0 ? -i - 1 : 2 * n - 1 - i;
        frame.push_back(signal[i]);
      }
      rows.push_back(Row(frame));
    }
    return rows;
  }

 private:
  static double Mel(double hertz) { return 1127 * std::log(1 + hertz / 700); }

  double WindowAt(int i) const {
    const double a = 2 * pi * i / (length_ - 1);
    const double b = o_.window.blackman_coefficient;
    const std::map<std::string, double> windows = {
        {"hanning", 0.5 - 0.5 * std::cos(a)},
        {"povey", std::pow(0.5 - 0.5 * std::cos(a), 0.85)},
        {"hamming", 0.54 - 0.46 * std::cos(a)},
        {"sine", std::sin(a / 2)},
        {"blackman", b - 0.5 * std::cos(a) + (0.5 - b) * std::cos(2 * a)},
        {"rectangular", 1}};
    return windows.at(o_.window.type);
  }

  double Corner(int i) const {
    const double low = o_.mel.low_frequency;
    const double high = o_.mel.high_frequency + (o_.mel.high_frequency > 0 ? 0 : rate_ / 2);
    const double mel = Mel(low) + i * (Mel(high) - Mel(low)) / (o_.mel.bins + 1);
    const double w = o_.vtln_warp;
    if (w == 1) return mel;
    const double f = 700 * (std::exp(mel / 1127) - 1);
    const double l = o_.mel.vtln_low * std::max(1.0, w);
    const double h = (o_.mel.vtln_high + (o_.mel.vtln_high < 0 ? rate_ / 2 : 0)) * std::min(1.0, w);
    if (f < l) return Mel(low + (f - low) * (l / w - low) / (l - low));
    return Mel(f < h ? f / w : h / w + (f - h) * (high - h / w) / (high - h));
  }

  DoubleVector MelEnergies(const DoubleVector& x) const {
    DoubleVector energies(o_.mel.bins);
    for (int j = 0; j < size_ / 2; ++j) {
      std::complex<double> sum;
      for (int i = 0; i < length_; ++i) sum += x[i] * std::polar(1.0, -2 * pi * i * j / size_);
      const double m = Mel(j * rate_ / size_);
      for (int i = 0; i < o_.mel.bins; ++i) {
        const double weight = std::min((m - Corner(i)) / (Corner(i + 1) - Corner(i)),
                                       (Corner(i + 2) - m) / (Corner(i + 2) - Corner(i + 1)));
        energies[i] += std::max(0.0, weight) * (o_.use_power ? std::norm(sum) : std::abs(sum));
      }
    }
    if (o_.use_log) {
      for (double& energy : energies) energy = std::log(std::max(energy, 0x1p-23));
    }
    return energies;
  }

  static DoubleVector Cepstra(const DoubleVector& mels, const CepstrumOptions& options) {
    const int bins = Size(mels);
    DoubleVector c(options.coefficients);
    for (int q = 0; q < Size(c); ++q) {
      for (int i = 0; i < bins; ++i) c[q] += mels[i] * std::cos(pi * q * (i + 0.5) / bins);
      c[q] *= std::sqrt((q == 0 ? 1.0 : 2.0) / bins);
      if (options.lifter != 0) c[q] *= 1 + options.lifter / 2 * std::sin(pi * q / options.lifter);
    }
    return c;
  }

  DoubleVector Row(DoubleVector x) const {
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / length_;
    for (double& sample : x) sample -= o_.remove_dc_offset ? mean : 0;
    DoubleVector y(length_);
    for (int i = 0; i < length_; ++i) {
      y[i] = WindowAt(i) * (x[i] - o_.window.preemphasis * x[std::max(i - 1, 0)]);
    }
    const DoubleVector& measured = o_.raw_energy ? x : y;
    const double energy =
        std::inner_product(measured.begin(), measured.end(), measured.begin(), 0.0);

    DoubleVector row = MelEnergies(y);
    if (!o_.cepstrum && !o_.use_energy) return row;
    double first = std::log(std::max({energy, 0x1p-23, double{o_.energy_floor}}));
    if (o_.cepstrum) {
      row = Cepstra(row, *o_.cepstrum);
      if (!o_.use_energy) first = row[0] * (o_.htk_compat ? std::sqrt(2.0) : 1);
      row.erase(row.begin());
    }
    row.insert(o_.htk_compat ? row.end() : row.begin(), first);
    return row;
  }

  FeatureOptions o_;
  double rate_;
  int length_;
  int shift_;
  int size_;
};

FeatureOptions WithFlags(FeatureOptions features, std::string_view flags) {
  features.dither = 0;
  Options options;
  features.Bind(options);
  for (const std::string_view flag : Words(flags)) options.Set(OptionSetting::Parse(flag));
  return features;
}

void ExpectReferenceResult(const FeatureOptions& options, const Vector& signal) {
  const Matrix found = FeatureExtractor(options).Compute(signal, 0);
  const std::vector<DoubleVector> expected = Reference(options).Compute(signal);
  ASSERT_GT(found.rows(), 0);
  ASSERT_EQ(found.rows(), Size(expected));
  ASSERT_EQ(found.cols(), Size(expected[0]));
  for (int t = 0; t < found.rows(); ++t) {
    double largest = 0;
    for (const double value : expected[t]) largest = std::max(largest, std::abs(value));
    for (int d = 0; d < found.cols(); ++d) {
      ASSERT_NEAR(found(t, d), expected[t][d], 2e-5 * largest) << "frame " << t << ", column " << d;
    }
  }
}

using SharedFlags = testing::TestWithParam<const char*>;

TEST_P(SharedFlags, FilterBanksFollowTheFormulas) {
  ExpectReferenceResult(WithFlags(FeatureOptions::Fbank(), GetParam()), NoisyTones(777));
}

TEST_P(SharedFlags, MfccsFollowTheFormulas) {
  ExpectReferenceResult(WithFlags(FeatureOptions::Mfcc(), GetParam()), NoisyTones(777));
}

INSTANTIATE_TEST_SUITE_P(
    Features, SharedFlags,
    testing::Values(
        "", "--sample-frequency=8000 --snip-edges=false --window-type=hamming",
        "--sample-frequency=11025 --frame-length=20.5 --frame-shift=7.3",
        "--frame-length=14.375 --round-to-power-of-two=false --window-type=sine",
        "--remove-dc-offset=false --preemphasis-coefficient=0 --window-type=rectangular",
        "--window-type=blackman --blackman-coeff=0.45 --use-energy=false",
        "--window-type=hanning --use-energy=true --raw-energy=false",
        "--use-energy=true --energy-floor=1e12 --htk-compat=true",
        "--use-energy=false --htk-compat=true", "--num-mel-bins=40 --low-freq=64 --high-freq=-400",
        "--vtln-warp=0.85", "--vtln-warp=1.2 --vtln-low=300 --vtln-high=6000 --high-freq=7000"));

TEST(Features, FilterBanksCanBeLinearMagnitudes) {
  ExpectReferenceResult(
      WithFlags(FeatureOptions::Fbank(), "--use-log-fbank=false --use-power=false"),
      NoisyTones(600));
}

TEST(Features, CepstraTakeAnyCountAndLifter) {
  for (const char* flags :
       {"--num-ceps=23 --cepstral-lifter=0", "--num-ceps=5 --cepstral-lifter=9"}) {
    ExpectReferenceResult(WithFlags(FeatureOptions::Mfcc(), flags), NoisyTones(600));
  }
}

TEST(Features, ASignalFarShorterThanAFrameIsMirroredRepeatedly) {
  ExpectReferenceResult(WithFlags(FeatureOptions::Fbank(), "--snip-edges=false"), NoisyTones(83));
}

TEST(Features, DigitalSilenceMeetsTheFloor) {
  ExpectReferenceResult(WithFlags(FeatureOptions::Fbank(), "--use-energy"), Vector(400));
}

TEST(Features, OneSampleShortOfAFrameGivesAnEmptyMatrix) {
  EXPECT_EQ(FeatureExtractor(FeatureOptions::Mfcc()).Compute(NoisyTones(399), 0), Matrix());
}

TEST(Features, AFrameIsTheSameAloneAndAnywhereAmongOthers) {
  const Vector signal = NoisyTones(400 + 160 * (2 * kLanes + 2));
  FeatureExtractor extractor(WithFlags(FeatureOptions::Mfcc(), ""));
  const Matrix all = extractor.Compute(signal, 0);
  ASSERT_EQ(all.rows(), 2 * kLanes + 3);
  for (int t = 0; t < all.rows(); ++t) {
    EXPECT_EQ(extractor.Compute(std::span(signal).subspan(160 * t, 400), 0),
              all.Block(t, 1, 0, all.cols()))
        << "frame " << t;
  }
}

TEST(Features, AnUtteranceDoesNotDependOnEarlierOnes) {
  const Vector signal = NoisyTones(900);
  FeatureExtractor used(FeatureOptions::Mfcc());
  used.SetWarp(0.9F);
  used.Compute(NoisyTones(2000), 1);
  used.SetWarp(1);
  EXPECT_EQ(used.Compute(signal, 7), FeatureExtractor(FeatureOptions::Mfcc()).Compute(signal, 7));
}

}  // namespace
}  // namespace jebena
