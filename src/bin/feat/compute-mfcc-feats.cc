#include "cli/program.h"
#include "feat/extract-features.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
These are the log filter banks of compute-fbank-feats, whose notes apply. Of their orthonormal
cosine transform it keeps --num-ceps terms, and scales term q by 1 + (Q / 2) sin(pi q / Q), where
Q is --cepstral-lifter.
)";

int main(int argc, char** argv) {
  Program program("Compute mel-frequency cepstral coefficients (MFCCs) of audio.",
                  "compute-mfcc-feats --num-ceps=20 scp:wav.scp ark,scp:feats.ark,feats.scp",
                  kNotes);
  ExtractionOptions options{.features = FeatureOptions::Mfcc()};
  options.Bind(program.options());
  const auto& input = program.Argument("wav-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] { ExtractFeatures(options, input, output); });
}
