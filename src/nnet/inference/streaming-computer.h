// A network's output for frames as they arrive, chunk by chunk. As in Kaldi's looped computation,
// frames beyond either end repeat the first or the last, and a node reads the i-vector of the chunk
// that its own time lies in.
//
// A chunk's context is computed anew. A chunk is so short that its time is that of fetching the
// weights, and the further rows add little. A recurrence starts anew a second before each chunk.
#pragma once

#include <deque>

#include "nnet/computer/computer.h"
#include "nnet/plan/context.h"

namespace jebena {

struct StreamingOptions {
  int frames_per_chunk = 24;
  int frame_subsampling_factor = 1;
  int extra_left_context_initial = 0;
};

class StreamingComputer {
 public:
  StreamingComputer(Device device, Network network, const StreamingOptions& options);

  // For a new stream.
  void Restart() { stream_ = {}; }
  void Append(const Matrix& features);
  void Finish() { stream_.is_finished = true; }

  // Whether the next has all of its input.
  [[nodiscard]] bool HasChunk() const;
  // `ivector` goes to the chunks that this one's input is the first to reach. It is empty if the
  // network takes none.
  Matrix ComputeChunk(const Vector& ivector);

 private:
  struct Stream {
    [[nodiscard]] int frames() const { return first_frame + Size(features); }

    std::deque<Vector> features;
    int first_frame = 0;
    std::deque<Vector> ivectors;
    int first_block = 0;
    int done = 0;  // Frames.
    bool is_finished = false;
  };

  StreamingOptions options_;
  Context context_;
  int history_;  // The optional frames before a chunk's context.
  int chunk_frames_;
  DeviceNetwork network_;
  Computer computer_;
  Stream stream_;
};

}  // namespace jebena
