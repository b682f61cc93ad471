// Cuts the inputs of examples out of utterances. The caller adds their supervision.
#pragma once

#include <cstdint>
#include <functional>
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

  explicit UtteranceCutter(const CutOptions& options);

  // Draws depend only on the seed and the key. Throws an ItemError if the utterance is unusable.
  // Frames from `end` on serve only as context.
  std::vector<Piece> Cut(const std::string& key, const GeneralMatrix& features,
                         int end = std::numeric_limits<int>::max());

  // Likewise, but in one piece: see Chunker::Whole.
  Piece CutWhole(const std::string& key, const GeneralMatrix& features);

  // Call it before committing any output: logs how many frames no chunk covers, and throws if a
  // command behind the i-vectors failed.
  void Finish();

 private:
  using Splitter = std::function<std::vector<FrameChunk>(int frames, Random& random)>;

  std::vector<Piece> CutWith(const Splitter& split, const std::string& key,
                             const GeneralMatrix& features, int end);
  const Matrix* FindIvectors(const std::string& key, int frames);

  CutOptions options_;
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
