#include "cli/program.h"
#include "decode/tree-stats-accumulator.h"
#include "hmm/flat-start-model.h"
#include "hmm/tree-clustering.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Each phone starts with a leaf for each pdf class. The leaf whose best question about a
neighbouring phone gains the most likelihood under a diagonal Gaussian is split, until a limit is
reached. The questions come from clustering the phones by their mean features. A tree with no
split is written as one of monophones. The frames of features that an aligned frame stands for
lie side by side.
)";

int main(int argc, char** argv) {
  Program program(
      "Cluster a phonetic decision tree from alignments, and make its transition model.",
      "cluster-tree --max-leaves=300 1.mdl scp:feats.scp ark:best.ali new.mdl new.tree", kNotes);
  ClusteringOptions options;
  program.options().Bind("max-leaves", options.max_leaves, "The most pdfs");
  program.options().Bind("min-count", options.min_count,
                         "The fewest aligned frames of a pdf that comes from a split");
  TreeStats stats;
  program.options().Bind("context-width", stats.context_width,
                         "Phones in a window: 2 for biphones, 3 for triphones");
  program.options().Bind("central-position", stats.central_position,
                         "Of the phone itself in its window, from 0");
  const auto& subsampling = program.Option("frame-subsampling-factor", 1,
                                           "Frames of features for each frame of an alignment");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& model_name = program.Argument("model-in");
  const auto& features = program.Argument("features-rspecifier");
  const auto& alignments = program.Argument("alignments-rspecifier");
  const auto& model_out = program.Argument("model-out");
  const auto& tree_out = program.Argument("tree-out");

  return program.Run(argc, argv, [&] {
    const auto model = ReadObject<TransitionModel>(model_name);
    AccumulateTreeStats(model, features, alignments, subsampling, stats);
    WriteFlatStart(ClusterTree(stats, model.topology(), options), model.topology(), 1, model_out,
                   tree_out, BinaryIf(binary));
  });
}
