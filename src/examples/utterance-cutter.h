// Cuts the inputs of examples out of utterances. The caller adds their supervision.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "examples/chunker.h"
#include "examples/example.h"
#include "io/table-lookup.h"
#include "matrix/frame-mask.h"

namespace jebena {

struct CutOptions {
  void Bind(Options& options);

  ChunkOptions chunks;
  bool compress = true;
  std::string masks;     // A table of vectors, or nothing.
  std::string ivectors;  // A table of matrices, or nothing.
  int ivector_period = 1;
  int ivector_tolerance = 100;
  int seed = 0;
};

class UtteranceCutter {
 public:
  struct Piece {
    std::string key;  // `utterance-firstframe`.
    FrameChunk chunk;
    std::vector<ExampleIo> inputs;  // `input`, then its mask and `ivector` where they exist.
  };

  enum class Mode { kChunks, kWhole };  // See Chunker::Split and Chunker::Whole.

  explicit UtteranceCutter(const CutOptions& options, Mode mode = Mode::kChunks);

  // Draws depend only on the seed and the key. Throws an ItemError if the utterance is unusable.
  // Frames from `end` on serve only as context.
  std::vector<Piece> Cut(const std::string& key, const GeneralMatrix& features,
                         int end = std::numeric_limits<int>::max());

  // Call it before committing any output: logs how many frames no chunk covers, and throws if a
  // command behind the i-vectors failed.
  void Finish();

 private:
  const Matrix* FindIvectors(const std::string& key, int frames);

  CutOptions options_;
  Mode mode_;
  Chunker chunker_;
  MaskTable masks_;
  std::optional<TableLookup<Matrix>> ivectors_;
  std::optional<int> feature_dim_;
  std::optional<int> ivector_dim_;
  int64_t chunks_ = 0;
  int64_t frames_ = 0;
  int64_t covered_frames_ = 0;
};

// Throws unless `dim` equals that of earlier utterances, which `first_dim` keeps.
void RequireOneDim(std::string_view what, int dim, std::optional<int>& first_dim);

}  // namespace jebena
