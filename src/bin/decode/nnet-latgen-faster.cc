#include "base/log.h"
#include "base/text.h"
#include "decode/best-path.h"
#include "decode/search/decoder.h"
#include "decode/search/determinize.h"
#include "decode/search/scorer.h"
#include "device/run-on-device.h"
#include "program/program.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Recognise speech: search a graph, and write lattices, words and alignments.",
                  "nnet-latgen-faster --acoustic-scale=1 --lattice-beam=4 1.mdl HCLG.fst "
                  "scp:feats.scp ark:lat.ark ark,t:-");
  SearchOptions search;
  search.Bind(program.options());
  const auto& determinize = program.Option("determinize-lattice", true,
                                           "Keep only the best alignment of each word sequence");
  DeterminizeOptions limits;
  limits.Bind(program.options());
  const auto& symbol_table =
      program.Option("word-symbol-table", "", "Also log the words, from this table");
  FrameOptions frames = Scorer::DefaultOptions();
  frames.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& model = program.Argument("model");
  const auto& graphs = program.Argument("graph|graphs-rspecifier");
  const auto& features = program.Argument("features-rspecifier");
  const auto& lattices_name = program.Argument("lattices-wspecifier");
  const auto& words = program.OptionalArgument("words-wspecifier");
  const auto& alignments = program.OptionalArgument("alignments-wspecifier");

  return program.Run(argc, argv, [&] {
    search.Validate();
    frames.Validate();
    frames.batch.reads_ahead = !WriteSpecifier::Parse(lattices_name).flush;
    RunOnDevice(compute, [&](Backend& backend) {
      Scorer scorer(backend, model, frames);
      TableWriter<LatticeInForm> lattices(lattices_name);
      PathWriter paths(words, alignments, symbol_table);

      const auto decode = [&](const std::string& key, Decoder& decoder,
                              const StreamedMatrix& scores) {
        const std::optional<Trellis> trellis = decoder.Decode(scores);
        if (!trellis) decoder.ThrowNoPath("widen --beam, or give --allow-partial=true");
        if (trellis->is_partial) Warn("The result for {} reaches no final state", Quote(key));
        paths.Write(key, BestPath(trellis->BestPath().ToLattice()));
        Determinized result = determinize ? Determinize(*trellis, search.lattice_beam, limits)
                                          : Determinized{trellis->ToLattice(), search.lattice_beam};
        if (result.beam < search.lattice_beam) {
          Warn("The lattice of {} has a beam of only {:g}, to fit --max-mem", Quote(key),
               result.beam);
        }
        LatticeWeighting{.acoustic_scale = 1 / frames.acoustic_scale}.Apply(result.lattice);
        lattices.Write(key, {result.lattice, LatticeInForm::CompactIf(determinize)});
      };

      if (IsTableSpecifier(graphs)) {
        scorer.ForEachGraph(
            graphs, features, {},
            [&](const std::string& key, const SearchGraph& graph, const StreamedMatrix& scores) {
              Decoder decoder(graph, search);
              decode(key, decoder, scores);
            });
      } else {
        const SearchGraph graph = scorer.ReadGraph(graphs);
        Decoder decoder(graph, search);
        scorer.ForEachUtterance(features,
                                [&](const std::string& key, const StreamedMatrix& scores) {
                                  decode(key, decoder, scores);
                                });
      }
      lattices.Close();
      paths.Commit();
      lattices.Commit();
    });
  });
}
