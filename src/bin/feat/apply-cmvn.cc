#include "cli/program.h"
#include "feat/transform/cmvn.h"
#include "feat/transform/speaker-lookup.h"
#include "feat/transform/usable-features.h"
#include "io/tally.h"
#include "matrix/general-matrix.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Normalise the mean, and perhaps the variance, of features.\n"
      "The statistics, from compute-cmvn-stats, are a table or a single file for all utterances.",
      "apply-cmvn --utt2spk=ark:utt2spk scp:cmvn.scp scp:feats.scp ark:normalised.ark");
  CmvnOptions options;
  const auto& utt2spk =
      program.Option("utt2spk", "", "Table of speakers, for statistics by speaker");
  const auto& norm_means = program.Option("norm-means", true, "If false, only copy the features");
  program.options().Bind("norm-vars", options.norm_vars, "Also scale to a variance of 1");
  program.options().Bind("reverse", options.reverse, "Undo the normalisation");
  const auto& skip_dims = program.Option("skip-dims", "", "Columns to leave alone, such as 0:13");
  const auto& statistics = program.Argument("stats-rspecifier|stats-in");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] {
    options.skip_dims = WithContext("--skip-dims", [&] { return ParseList<int>(skip_dims, ':'); });
    if (!norm_means) {
      Require(!options.norm_vars, "--norm-vars=true needs --norm-means=true");
      TransformTable<GeneralMatrix>(
          input, output, [](const std::string&, GeneralMatrix& m) { return std::move(m); });
      return;
    }

    std::optional<SpeakerLookup<DoubleMatrix>> table;
    DoubleMatrix global;
    if (IsTableSpecifier(statistics)) {
      table.emplace(statistics, utt2spk);
    } else {
      Require(utt2spk.empty(), "--utt2spk needs a table of statistics, such as ark:{}", statistics);
      global = ReadObject<DoubleMatrix>(statistics);
    }

    TableReader<Matrix> reader(input);
    TableWriter<Matrix> writer(output);
    ForEachEntry(reader, [&](const std::string& key, Matrix& features) {
      RequireUsable(features);
      const DoubleMatrix& stats = table ? table->At(key) : global;
      WithContext(table ? table->name() : statistics, [&] { ApplyCmvn(stats, options, features); });
      writer.Write(key, features);
    });
    if (table) table->Close();
    writer.Commit();
  });
}
