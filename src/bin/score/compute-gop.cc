#include "cli/program.h"
#include "decode/gop.h"
#include "io/optional-table.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"
#include "matrix/posterior.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Score how well each phone of an alignment was pronounced: 0 is best.",
      "compute-gop 1.mdl ark:best.ali 'ark:ali-to-phones --per-frame=true 1.mdl ark:best.ali "
      "ark:- |' 'ark:nnet-compute 1.mdl scp:feats.scp ark:- |' ark,t:-");
  GopOptions options;
  options.Bind(program.options());
  const auto& model_name = program.Argument("model");
  const auto& alignments_name = program.Argument("alignments-rspecifier");
  const auto& phones_name = program.Argument("per-frame-phones-rspecifier");
  const auto& outputs_name = program.Argument("outputs-rspecifier");
  const auto& gops_name = program.Argument("gop-wspecifier");
  const auto& features_name = program.OptionalArgument("features-wspecifier");

  return program.Run(argc, argv, [&] {
    const auto model = ReadObject<TransitionModel>(model_name);
    const GopScorer scorer(model, options);
    TableLookup<std::vector<int>> alignments(alignments_name);
    TableLookup<std::vector<int>> phones(phones_name);
    TableReader<Matrix> outputs(outputs_name);
    TableWriter<Posterior> gops(gops_name);
    OptionalTable<Vector> features(features_name);
    ForEachEntry(outputs, [&](const std::string& key, const Matrix& posteriors) {
      const std::vector<int>& ids = alignments.At(key);
      Posterior segments;
      for (const PhoneScore& score : scorer.Score(ids, phones.At(key), posteriors)) {
        features.Write(fmt::format("{}.{}", key, segments.frames()), score.features);
        const SparseElement pair{score.phone, score.gop};
        segments.AppendFrame({&pair, 1});
      }
      gops.Write(key, segments);
    });
    alignments.Close();
    phones.Close();
    CommitTogether(gops, features);
  });
}
