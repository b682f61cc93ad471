#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "cli/program.h"
#include "feat/transform/usable-features.h"
#include "feat/transform/vad.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Mark each frame as voiced (1) or not (0), by its energy.\n"
      "Column 0 of the features must be the log energy, or the zeroth cepstral coefficient.",
      "compute-vad --vad-frames-context=2 scp:feats.scp ark,scp:vad.ark,vad.scp");
  VadOptions options;
  options.Bind(program.options());
  const auto& omit_unvoiced =
      program.Option("omit-unvoiced-utts", false, "Skip utterances that have no voiced frame");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("vad-wspecifier");

  return program.Run(argc, argv, [&] {
    options.Validate();
    TransformTable<Matrix, Vector>(
        input, output, [&](const std::string& key, const Matrix& features) {
          RequireUsable(features);
          Vector decisions = DetectVoice(features, options);
          if (std::find(decisions.begin(), decisions.end(), 1.0F) == decisions.end()) {
            if (omit_unvoiced) throw ItemError("no frame is voiced");
            Warn("Key {}: no frame is voiced", Quote(key));
          }
          return decisions;
        });
  });
}
