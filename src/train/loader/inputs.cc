#include "train/loader/inputs.h"

#include "base/limits.h"

namespace jebena {

void InputOptions::Bind(Options& options) {
  options.Bind("fbank-config", fbank_config,
               "The input is audio from wav-resample, for compute-fbank-feats with this config");
  options.Bind("mfcc-config", mfcc_config, "The same, for compute-mfcc-feats");
  options.Bind("frame-subsampling-factor", subsampling, "Input frames per output frame");
}

void InputOptions::BindVariation(Options& options) {
  options.Bind("num-frames", chunk_sizes,
               "Of features: chunk sizes, the main one first. Shorter utterances stay whole");
  options.Bind("cmvn-config", cmvn_config, "Of audio: a config of apply-cmvn-sliding");
  augment.Bind(options);
}

std::unique_ptr<Inputs> MakeInputs(const InputOptions& options, int dim) {
  Require(options.fbank_config.empty() || options.mfcc_config.empty(),
          "give --fbank-config or --mfcc-config, not both");
  Require(options.subsampling >= 1 && options.subsampling <= kMaxDim,
          "--frame-subsampling-factor must be from 1 to {}", kMaxDim);
  if (options.IsAudio()) return MakeAudioInputs(options, dim);
  Require(options.cmvn_config.empty() && options.augment.noise.empty() &&
              options.augment.reverb.empty() && options.augment.speeds == AugmentOptions().speeds,
          "--cmvn-config, --speeds, --noise and --reverb need audio, and so --fbank-config or "
          "--mfcc-config");
  return MakeFeatureInputs(options, dim);
}

}  // namespace jebena
