// Decides how an utterance is cut into chunks: their sizes, positions and context. Few sizes are
// allowed, so that chunks can share a minibatch; overlaps and gaps make up the difference.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/options.h"
#include "base/random.h"

namespace jebena {

struct ChunkOptions {
  void Bind(Options& options);

  std::string sizes = "1";
  int overlap = 0;
  int subsampling = 1;
  int left_context = 0;
  int right_context = 0;
  int left_context_initial = -1;
  int right_context_final = -1;
};

// All in input frames. With subsampling, the last chunk may pass the end by less than one step.
struct FrameChunk {
  int first_frame;
  int frames;
  int left_context;
  int right_context;
  // One per output frame: 1/k where k chunks cover it.
  std::vector<float> weights;
};

class Chunker {
 public:
  // Throws if the options make no sense.
  explicit Chunker(const ChunkOptions& options);

  // In order of time. Throws an ItemError if the utterance is shorter than every size.
  [[nodiscard]] std::vector<FrameChunk> Split(int frames, Random& random) const;

  // The two halves of that.
  [[nodiscard]] std::vector<int> ChooseSizes(int frames, Random& random) const;
  [[nodiscard]] std::vector<FrameChunk> Place(const std::vector<int>& sizes, int frames,
                                              Random& random) const;

  // The smallest size. Utterances that are to stay whole have none that is large enough.
  [[nodiscard]] int min_frames() const;

  // One chunk for the whole utterance, of the nearest size, or else of its own length rounded up to
  // a multiple of the subsampling factor. Throws if no size is within a few frames.
  [[nodiscard]] FrameChunk Whole(int frames) const;

 private:
  void SetEdgeContexts(FrameChunk& first, FrameChunk& last) const;
  [[nodiscard]] std::vector<int> BestFit(int frames, Random& random) const;

  ChunkOptions options_;
  int principal_ = 0;  // 0 keeps utterances whole.
  int largest_ = 0;
  std::vector<int> alternatives_;
};

// How many of an utterance's frames lie in at least one of its chunks.
int CoveredFrames(std::span<const FrameChunk> chunks, int frames);

}  // namespace jebena
