#include "train/loader/inputs.h"

#include "base/limits.h"

namespace jebena {

void InputOptions::Bind(Options& options) {
  features.Bind(options, "audio from wav-resample");
  options.Bind("frame-subsampling-factor", subsampling, "Input frames per output frame");
}

void InputOptions::BindVariation(Options& options) {
  options.Bind("num-frames", chunk_sizes,
               "Of features: chunk sizes, the main one first. Shorter utterances stay whole");
  options.Bind("cmvn-config", cmvn_config, "Of audio: a config of apply-cmvn-sliding");
  options.Bind("global-cmvn-stats", global_cmvn, "Or the statistics for Vosk's online CMVN");
  options.Bind("ivector-dir", ivector_folder, "Of audio: a Vosk model's folder ivector");
  options.Bind("distillation", distillation,
               "Of audio: the weight of keeping the output as it was, on a scrambled copy of each "
               "clip. The model must be from nnet-prepare-tuning");
  augment.Bind(options);
}

std::unique_ptr<Inputs> MakeInputs(const InputOptions& options, int dim) {
  Require(options.subsampling >= 1 && options.subsampling <= kMaxDim,
          "--frame-subsampling-factor must be from 1 to {}", kMaxDim);
  Require(options.distillation >= 0, "--distillation cannot be negative");
  Require(options.IsAudio() || (options.global_cmvn.empty() && options.ivector_folder.empty() &&
                                options.distillation == 0),
          "--global-cmvn-stats, --ivector-dir and --distillation need audio");
  if (options.IsAudio()) return MakeAudioInputs(options, dim);
  Require(options.cmvn_config.empty() && options.augment.noise.empty() &&
              options.augment.reverb.empty() && options.augment.speeds == AugmentOptions().speeds,
          "--cmvn-config, --speeds, --noise and --reverb need audio, and so --fbank-config or "
          "--mfcc-config");
  return MakeFeatureInputs(options, dim);
}

}  // namespace jebena
