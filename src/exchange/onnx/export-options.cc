#include "exchange/onnx/export-options.h"

#include <cmath>

#include "base/error.h"

namespace jebena::exporting {

void ExportOptions::Bind(Options& options) {
  options.Bind("outputs", outputs,
               "The nodes to compute, between commas; inner nodes may be named");
  options.Bind("frame-subsampling-factor", frame_subsampling_factor,
               "Compute one output for this many frames");
  options.Bind("extra-left-context", extra_left_context, "Frames to add before the first");
  options.Bind("extra-right-context", extra_right_context, "Frames to add after the last");
  options.Bind(
      "pad-input", pad_input,
      "Repeat the first and last frames as needed; if false, the caller supplies the context");
  options.Bind("xvector", xvector,
               "Give one vector for each utterance, as nnet-xvector-compute does");
  options.Bind("min-chunk-size", min_chunk_size,
               "With --xvector, pad an utterance to this many frames");
  options.Bind("acoustic-scale", acoustic_scale, "Multiply the outputs by this");
  options.Bind("apply-exp", apply_exp, "Take exp of the outputs, last");
}

void ExportOptions::Validate() const {
  constexpr int kMaxFrames = 1 << 16;
  const auto check = [](std::string_view name, int value, int least) {
    Require(value >= least && value <= kMaxFrames, "--{}: expected {} to {}, found {}", name, least,
            +kMaxFrames, value);
  };
  check("frame-subsampling-factor", frame_subsampling_factor, 1);
  check("extra-left-context", extra_left_context, 0);
  check("extra-right-context", extra_right_context, 0);
  check("min-chunk-size", min_chunk_size, 1);
  Require(std::isfinite(acoustic_scale), "--acoustic-scale must be finite");
  Require(
      !xvector || (frame_subsampling_factor == 1 && extra_left_context + extra_right_context == 0),
      "--xvector takes no extra context and no frame subsampling");
}

}  // namespace jebena::exporting
