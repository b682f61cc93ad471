// Makes a table of chain examples from a table of features, and one of supervisions or of graphs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "examples/make-examples.h"

namespace jebena {

struct ChainChunkOptions {
  void Bind(Options& options);

  CutOptions cut;
  std::optional<std::string> normalization;  // A file.
  float normalization_scale = 1;
  std::string model;          // A file, for unconstrained chunks; or nothing.
  std::string deriv_weights;  // A table of vectors, or nothing.
  int supervision_tolerance = 1;
  bool long_keys = false;
};

// The targets are supervisions, which are cut into chunks along with the features.
void MakeChunkedExamples(const MakeTables& tables, const ChainChunkOptions& options);

// The targets are training graphs, with the transition ids of `model_file`. Utterances stay whole.
void MakeEndToEndExamples(const MakeTables& tables, std::string_view model_file,
                          const std::optional<std::string>& normalization,
                          const CutOptions& options);

}  // namespace jebena
