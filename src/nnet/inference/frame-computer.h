// A network's output for the frames of whole utterances. It is computed chunk by chunk, with no
// state carried over, and frames beyond either end of an utterance repeat its first or last one.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "matrix/streamed-matrix.h"
#include "nnet/inference/ivectors.h"
#include "nnet/inference/utterance-stream.h"
#include "nnet/plan/context.h"

namespace jebena {

struct FrameOptions {
  void Bind(Options& options);
  void Validate() const;

  int frames_per_chunk = 50;
  int frame_subsampling_factor = 1;
  int extra_left_context = 0;
  int extra_right_context = 0;
  int extra_left_context_initial = -1;
  int extra_right_context_final = -1;
  int max_sequence_frames = 0;
  bool pad_input = true;
  float acoustic_scale = 1;
  bool apply_exp = false;
  IvectorOptions ivectors;
  BatchOptions batch;
};

class FrameComputer {
 public:
  // The logs of `priors`, if there are any, are subtracted from the outputs.
  FrameComputer(Device device, Network network, const Vector& priors, const FrameOptions& options);

  // Calls `consume` for each utterance, in order. It must take every row.
  void Compute(const UtteranceSource& utterances,
               const std::function<void(const std::string& key, const StreamedMatrix&)>& consume);

 private:
  // The rows of the result that lie between the first frame that is on and the last.
  struct RowRange {
    int first;
    int end;
  };

  // Where a chunk lies, in frames.
  struct Span {
    int first_output;
    int last_output;
    bool is_first;
    bool is_last;

    [[nodiscard]] int Middle() const { return first_output + (last_output - first_output) / 2; }
  };

  [[nodiscard]] RowRange RowsToCompute(const FrameMask& mask) const;
  [[nodiscard]] Span SpanOf(int chunk, const RowRange& rows) const;
  // Gives the rows outside `computed` as zeros.
  [[nodiscard]] StreamedMatrix ZeroPadded(int rows, const RowRange& computed,
                                          const Job::NextRows& next_rows) const;
  [[nodiscard]] Chunk MakeChunk(const Matrix& features, const FrameMask& mask,
                                const Ivectors& ivectors, const Span& span) const;
  void Postprocess(Backend& backend, const CuSubMatrix& outputs) const;

  FrameOptions options_;
  Context context_;
  int rows_per_chunk_;
  bool has_one_row_;
  CuMatrix prior_terms_;  // With priors: a row of the scale, and a row to add after it.
  ChunkComputer computer_;
};

}  // namespace jebena
