#include "cli/program.h"
#include "feat/extract-features.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Compute log mel filter-bank features of audio.",
                  "compute-fbank-feats --num-mel-bins=40 scp:wav.scp ark,scp:feats.ark,feats.scp");
  ExtractionOptions options{.features = FeatureOptions::Fbank()};
  options.Bind(program.options());
  const auto& input = program.Argument("wav-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] { ExtractFeatures(options, input, output); });
}
