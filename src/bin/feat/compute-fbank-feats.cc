#include "cli/program.h"
#include "feat/extract-features.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Frames are L samples long and S apart, both rounded down. n samples give 1 + floor((n - L) / S)
frames. With --snip-edges=false they give floor((n + floor(S / 2)) / S). Each frame goes through
these steps:

- Add the dither, and subtract the frame's mean.
- Pre-emphasise, x[i] - k x[i - 1], and multiply by the window.
- Pad with zeros to a power of two, and take the power spectrum.
- Apply triangular filters, evenly spaced on the scale 1127 ln(1 + f / 700).
- Take ln max(x, 2^-23).

The dither is white noise from 256 equally likely levels of a Gaussian. It is not Kaldi's; with
--dither=0 the results agree to rounding. Features are the same however a corpus is split into
jobs. A VTLN warp w divides the filters' frequencies by w between the two knees, and leaves the
ends of the band in place.

Audio at another rate is skipped, or resampled by a factor of 64 at most; a rate under 85% gets a
warning. So does digital silence, and audio shorter than a frame, which gives an empty matrix.
--speed is from 0.5 to 2; --min-duration and --write-utt2dur go by the length of the recording
itself.

--mix-channels takes the strongest channel, and adds another only if it has sound that the mix
lacks, as the far side of a call has. A channel that is dead, or is a copy, inverted or a few
milliseconds late, changes nothing.

--cut-after cuts at the quietest half second of the last third of a piece. Memory then does not
grow with the recording, except that these are held whole: the bytes of an Ogg file, of a pipe,
of an archive's entry and of joined WAV files, and the samples of a file with several tracks.
With scp,p: the pieces before an unreadable place stay.

Unlike in Kaldi, HTK headers carry the real frame shift, --utt2spk works with --vtln-map, and
options that make no sense, such as an FFT of odd size, are errors. --debug-mel and
--max-feature-vectors have no effect.
)";

int main(int argc, char** argv) {
  Program program("Compute log mel filter-bank features of audio.",
                  "compute-fbank-feats --num-mel-bins=40 scp:wav.scp ark,scp:feats.ark,feats.scp",
                  kNotes);
  ExtractionOptions options{.features = FeatureOptions::Fbank()};
  options.Bind(program.options());
  const auto& input = program.Argument("wav-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] { ExtractFeatures(options, input, output); });
}
