#include "cli/program.h"
#include "feat/extract-features.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Cut audio into frames of a few samples, for a network such as wav2vec 2.0.",
                  "compute-waveform-feats scp:wav.scp ark:waveforms.ark");
  ExtractionOptions options{.features = FeatureOptions::Waveform()};
  options.Bind(program.options());
  const auto& input = program.Argument("wav-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] { ExtractFeatures(options, input, output); });
}
