#include "feat/extract-features.h"

#include "base/text.h"
#include "feat/front-end.h"
#include "feat/htk-features.h"
#include "io/lines.h"
#include "io/optional-table.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

void Validate(const ExtractionOptions& options) {
  Require(options.output_format == "kaldi" || options.output_format == "htk",
          "--output-format: expected kaldi or htk, found {}", Quote(options.output_format));
  Require(options.channel >= -1, "--channel must be -1 or more, found {}", options.channel);
  RequireSpeed(options.speed);
  Require(options.cutting.max_seconds == 0 || options.min_duration == 0,
          "--cut-after and --min-duration exclude each other");
  options.cutting.Validate();
  Require(options.utt2spk.empty() || !options.vtln_map.empty(),
          "--utt2spk is of use only with --vtln-map");
}

// `as_stored` turns a Matrix of features into the type that the output holds.
template <class Stored, class Conversion>
void Extract(const ExtractionOptions& options, std::string_view input, std::string_view output,
             Conversion as_stored) {
  FrontEnd front_end(options);
  UtteranceTable waves(input, options.cutting);
  TableWriter<Stored> features(output);
  OptionalTable<float> durations(options.write_utt2dur);
  waves.ForEach([&](const Utterance& utterance) {
    features.Write(utterance.key, as_stored(front_end.Compute(utterance)));
    durations.Write(utterance.key, static_cast<float>(utterance.wave.length().Seconds()));
  });
  front_end.Close();
  CommitTogether(features, durations);
}

}  // namespace

void ExtractionOptions::Bind(Options& options) {
  features.Bind(options);
  options.Bind("srand", seed, "Seed of the dither, together with each utterance's key");
  options.Bind("channel", channel, "Counted from 0; -1 takes the first, and warns of others");
  options.Bind("mix-channels", mix_channels,
               "Use the speech of all channels, wherever it is; overrides --channel");
  options.Bind("allow-downsample", allow_downsample, "Resample audio that has a higher rate");
  options.Bind("allow-upsample", allow_upsample, "Resample audio that has a lower rate");
  options.Bind("speed", speed,
               "Play the audio this much faster, and higher, to vary training data");
  options.Bind("min-duration", min_duration, "Skip audio shorter than this, in seconds");
  options.Bind(
      "cut-after", cutting.max_seconds,
      "If not 0, cut audio at pauses into pieces of at most this many seconds. Those after "
      "the first have the key KEY.START, with the start in milliseconds");
  options.Bind("cut-at-pause", cutting.pause,
               "With --cut-after, also cut at each pause of so many seconds, and leave out the "
               "middle of longer ones");
  options.Bind("subtract-mean", subtract_mean, "Subtract each utterance's mean from its features");
  options.Bind("vtln-map", vtln_map, "Table of VTLN warp factors, by utterance or speaker");
  options.Bind("utt2spk", utt2spk, "Table of speakers, if --vtln-map is by speaker");
  options.Bind("write-utt2dur", write_utt2dur, "Table to write durations to, in seconds");
  options.Bind("output-format", output_format, "kaldi or htk");
}

void ExtractFeatures(const ExtractionOptions& options, std::string_view input,
                     std::string_view output) {
  Validate(options);
  if (options.output_format == "htk") {
    Extract<HtkFeatures>(options, input, output, [&](const Matrix& values) {
      return HtkFeatures{.values = values, .options = options.features};
    });
  } else {
    Extract<Matrix>(options, input, output, [](Matrix values) { return values; });
  }
}

}  // namespace jebena
