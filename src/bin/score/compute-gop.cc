#include "cli/program.h"
#include "decode/gop.h"
#include "io/optional-table.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"
#include "matrix/posterior.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
A phone's score is its mean log posterior over its frames, less that of the likeliest phone. Its
posterior is the sum over its pdfs. A chain model has log posteriors at output-xent:

    edits='remove-output-nodes name=output; rename-node old-name=output-xent new-name=output'
    nnet-copy --edits="$edits" final.mdl xent.raw
    ali-to-phones --per-frame=true final.mdl ark:ali.ark ark:phones.ark
    nnet-compute --frame-subsampling-factor=3 xent.raw scp:feats.scp ark:- |
      compute-gop --skip-phones-string=0:1 final.mdl ark:ali.ark ark:phones.ark ark:- ark,t:-

The result has `[ phone score ]` for each phone. The features, for a classifier, are the phone,
the mean log posterior of every phone from 0 on, and its own less each of those. Without
--phone-map, Kaldi leaves the last phone out of the comparison.
)";

int main(int argc, char** argv) {
  Program program(
      "Score how well each phone of an alignment was pronounced: 0 is best.",
      "compute-gop 1.mdl ark:best.ali 'ark:ali-to-phones --per-frame=true 1.mdl ark:best.ali "
      "ark:- |' 'ark:nnet-compute 1.mdl scp:feats.scp ark:- |' ark,t:-",
      kNotes);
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
