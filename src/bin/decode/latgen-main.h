// All but the purpose of nnet-latgen-faster and nnet-latgen-faster-parallel.
#pragma once

#include "base/log.h"
#include "base/text.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "decode/lattice-weighting.h"
#include "decode/path-writer.h"
#include "decode/search/recognizer.h"
#include "decode/search/scorer.h"

namespace jebena {

inline int LatgenMain(Program& program, int argc, char** argv) {
  RecognizerOptions options;
  options.Bind(program.options());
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
    options.search.Validate();
    frames.Validate();
    frames.batch.reads_ahead = !WriteSpecifier::Parse(lattices_name).flush;
    options.threads = frames.batch.reads_ahead ? compute.device.num_threads : 1;
    RunOnDevice(compute, [&](Device device) {
      Scorer scorer(device, model, frames);
      TableWriter<LatticeInForm> lattices(lattices_name);
      PathWriter paths(words, alignments, symbol_table);
      Recognize(
          scorer, graphs, features, options, [&](const std::string& key, Recognition&& result) {
            if (result.is_partial) Warn("The result for {} reaches no final state", Quote(key));
            auto& [lattice, beam] = result.determinized;
            if (beam < options.search.lattice_beam) {
              Warn("The lattice of {} has a beam of only {:g}, to fit --max-mem", Quote(key), beam);
            }
            paths.Write(key, result.best);
            LatticeWeighting{.acoustic_scale = 1 / frames.acoustic_scale}.Apply(lattice);
            lattices.Write(key, {lattice, LatticeInForm::CompactIf(options.determinize)});
          });
      lattices.Close();
      paths.Commit();
      lattices.Commit();
    });
  });
}

}  // namespace jebena
