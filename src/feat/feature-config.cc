#include "feat/feature-config.h"

#include "feat/extract-features.h"
#include "io/lines.h"

namespace jebena {

void FeatureConfig::Bind(Options& options, std::string_view input) {
  options.Bind("fbank-config", fbank,
               fmt::format("The input is {}, for compute-fbank-feats with this config", input));
  options.Bind("mfcc-config", mfcc, "The same, for compute-mfcc-feats");
  options.Bind("waveform-config", waveform, "The same, for compute-waveform-feats");
}

FeatureOptions FeatureConfig::Read() const {
  const std::string file = fbank + mfcc + waveform;
  Require(file == fbank || file == mfcc || file == waveform,
          "give only one of --fbank-config, --mfcc-config and --waveform-config");
  const FeatureOptions defaults = file == fbank  ? FeatureOptions::Fbank()
                                  : file == mfcc ? FeatureOptions::Mfcc()
                                                 : FeatureOptions::Waveform();
  const auto all = FromConfig(file, ExtractionOptions{.features = defaults});
  Require(!all.subtract_mean && all.speed == 1 && all.vtln_map.empty(),
          "{}: only compute-*-feats can apply --subtract-mean, --speed or --vtln-map", file);
  return all.features;
}

}  // namespace jebena
