#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "decode/search/aligner.h"
#include "exchange/vosk/scorer.h"
#include "io/table-lookup.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Align audio to the graphs of its transcripts, with the folder of a Vosk model.",
                  "vosk-align vosk ark:vosk-graphs.ark scp:wav.scp ark,t:-");
  AlignOptions options;
  options.Bind(program.options());
  ComputeOptions compute{.device = {.prefers_gpu = false}};
  compute.Bind(program.options());
  const auto& folder = program.Argument("vosk-dir");
  const auto& graphs = program.Argument("graphs-rspecifier");
  const auto& input = program.Argument("wav-rspecifier");
  const auto& output = program.Argument("alignments-wspecifier");

  const auto align = [&](Device device) {
    VoskScorer scorer(device, VoskFolder::Open(folder));
    const Aligner aligner(scorer.transitions(), options);
    TableReader<FlatWfst> reader(graphs);
    TableLookup<Wave> audio(input);
    TableWriter<std::vector<int>> writer(output);
    ForEachEntry(reader, [&](const std::string& key, FlatWfst& graph) {
      for (const Wfst::Arc& arc : graph.arcs) {
        Require(arc.input <= scorer.transitions().num_ids(),
                "the graph is for another model than {}", folder);
      }
      aligner.Adapt(graph);
      scorer.Restart(key);
      const Matrix scores = scorer.Score(audio.At(key), /*is_last=*/true);
      const StreamedMatrix rows{scores.rows(), scores.cols(), [&] { return scores.values(); }};
      writer.Write(key,
                   aligner.Align(SearchGraph(std::move(graph), scorer.transitions()), rows).ids);
    });
    audio.Close();
    writer.Commit();
  };
  return program.Run(argc, argv, [&] {
    options.Validate();
    RunOnDevice(compute, align);
  });
}
