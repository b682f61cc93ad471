#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "decode/path-writer.h"
#include "decode/search/aligner.h"
#include "decode/search/scorer.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
An utterance is skipped, with its key and the cause, if its transcript is too long for its audio,
if its graph is empty, or if no path is found. A graph with a transition id that the model lacks
stops the program.
)";

int main(int argc, char** argv) {
  Program program("Align each utterance with the graph of its transcript.",
                  "nnet-align-compiled 1.mdl ark:graphs.ark scp:feats.scp ark,t:-", kNotes);
  AlignOptions options;
  options.Bind(program.options());
  const auto& per_frame_name = program.Option("write-per-frame-acoustic-loglikes", "",
                                              "Table for each frame's unscaled log-likelihood");
  FrameOptions frames = Scorer::DefaultOptions();
  frames.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& model = program.Argument("model");
  const auto& graphs = program.Argument("graphs-rspecifier");
  const auto& features = program.Argument("features-rspecifier");
  const auto& alignments_name = program.Argument("alignments-wspecifier");
  const auto& scores_name = program.OptionalArgument("scores-wspecifier");

  return program.Run(argc, argv, [&] {
    options.Validate();
    frames.Validate();
    frames.batch.reads_ahead = !WriteSpecifier::Parse(alignments_name).flush;
    RunOnDevice(compute, [&](Device device) {
      Scorer scorer(device, model, frames);
      const Aligner aligner(scorer.transitions(), options);
      TableWriter<std::vector<int>> alignments(alignments_name);
      OptionalTable<float> totals(scores_name);
      OptionalTable<Vector> per_frame(per_frame_name);
      LikelihoodReport report;
      scorer.ForEachGraph(
          graphs, features, [&](FlatWfst& graph) { aligner.Adapt(graph); },
          [&](const std::string& key, const SearchGraph& graph, const StreamedMatrix& scores) {
            Aligner::Result result = aligner.Align(graph, scores);
            for (float& score : result.scores) score /= frames.acoustic_scale;
            alignments.Write(key, result.ids);
            totals.Write(key, static_cast<float>(-result.cost));
            per_frame.Write(key, result.scores);
            report.Add(result.cost / frames.acoustic_scale, scores.rows);
          });
      report.Log();
      CommitTogether(alignments, totals, per_frame);
    });
  });
}
