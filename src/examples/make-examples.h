// Makes a table of examples from a table of features and one of targets, frame by frame.
#pragma once

#include <optional>
#include <string_view>

#include "examples/utterance-cutter.h"

namespace jebena {

struct MakeOptions {
  void Bind(Options& options);

  CutOptions cut;
  int targets_tolerance = 2;
};

struct MakeTables {
  std::string_view features;
  std::string_view targets;  // One row per output frame.
  std::string_view examples;
};

// Throws an ItemError unless there is a finite row for every `step` frames, give or take
// `tolerance`.
void CheckTargets(const GeneralMatrix& targets, int frames, int step, int tolerance);

// The io `output` of a chunk of the utterance.
ExampleIo CutOutput(const GeneralMatrix& targets, const FrameChunk& chunk, int step);

// The targets are posteriors. Frames that lie in several chunks share their weight between them.
void MakeLabelledExamples(const MakeTables& tables, int classes, const MakeOptions& options);

// The targets are matrices, of `dim` columns if that is given. They get no weights.
void MakeDenseExamples(const MakeTables& tables, std::optional<int> dim,
                       const MakeOptions& options);

}  // namespace jebena
