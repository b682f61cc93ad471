#include "cli/program.h"
#include "feat/transform/usable-features.h"
#include "feat/transform/vad.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Keep the frames of features that compute-vad marked as voiced.",
                  "select-voiced-frames scp:feats.scp scp:vad.scp ark:voiced.ark");
  const auto& input = program.Argument("features-rspecifier");
  const auto& vad = program.Argument("vad-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] {
    TableReader<Matrix> reader(input);
    TableLookup<Vector> decisions(vad);
    TableWriter<Matrix> writer(output);
    ForEachEntry(reader, [&](const std::string& key, const Matrix& features) {
      RequireUsable(features);
      writer.Write(key, SelectVoicedFrames(features, decisions.At(key)));
    });
    decisions.Close();
    writer.Commit();
  });
}
