#include "nnet/computer/utterance-computer.h"

#include <algorithm>
#include <numeric>

#include "base/limits.h"

namespace jebena {
namespace {

Network ForTest(Network network) {
  SetBatchNormMode(network, Mode::kTest);
  SetDropoutMode(network, Mode::kTest);
  return network;
}

int RowsPerChunk(const DeviceNetwork& network, const InferenceOptions& options) {
  // Where chunks cannot change the result, long ones waste less work on context.
  constexpr int64_t kEfficientFrames = 1024;
  const int64_t frames = network.flow().IsTimeInvariant()
                             ? kEfficientFrames
                             : std::min(options.frames_per_chunk, kMaxDim);
  const int64_t factor = options.frame_subsampling_factor;
  return static_cast<int>(RoundUp(frames, std::lcm(factor, ModulusOf(network.network()))) / factor);
}

}  // namespace

void InferenceOptions::Bind(Options& options) {
  options.Bind("frames-per-chunk", frames_per_chunk,
               "Frames computed together, where that can change the result");
  options.Bind("frame-subsampling-factor", frame_subsampling_factor,
               "Compute one output for this many frames");
  options.Bind("extra-left-context", extra_left_context, "Frames to add before each chunk");
  options.Bind("extra-right-context", extra_right_context, "Frames to add after each chunk");
  options.Bind("extra-left-context-initial", extra_left_context_initial,
               "If not -1, replaces --extra-left-context in the first chunk");
  options.Bind("extra-right-context-final", extra_right_context_final,
               "If not -1, replaces --extra-right-context in the last chunk");
  options.Bind("acoustic-scale", acoustic_scale, "Multiply the output by this");
  options.Bind("apply-exp", apply_exp, "Take exp of the output, last");
}

void InferenceOptions::Validate() const {
  const auto check = [](std::string_view name, int value, int least) {
    Require(value >= least && value <= kMaxDim, "--{}: expected {} to {}, found {}", name, least,
            kMaxDim, value);
  };
  check("frames-per-chunk", std::min(frames_per_chunk, kMaxDim), 1);
  check("frame-subsampling-factor", frame_subsampling_factor, 1);
  check("extra-left-context", extra_left_context, 0);
  check("extra-right-context", extra_right_context, 0);
  check("extra-left-context-initial", extra_left_context_initial, -1);
  check("extra-right-context-final", extra_right_context_final, -1);
}

UtteranceComputer::UtteranceComputer(Backend& backend, Network network,
                                     const InferenceOptions& options)
    : options_(options),
      context_(ContextOf(network)),
      network_(backend, ForTest(std::move(network))),
      computer_(network_),
      rows_per_chunk_(RowsPerChunk(network_, options)) {}

Matrix UtteranceComputer::Compute(const Matrix& features) {
  if (features.empty()) throw ItemError("the utterance has no frames");
  RequireFinite(features);
  const Dataflow& flow = network_.flow();
  Matrix result(CeilDivide(features.rows(), options_.frame_subsampling_factor),
                flow[flow.Output("output")].dim);
  for (int row = 0; row < result.rows(); row += rows_per_chunk_) {
    ComputeChunk(features, row, std::min(rows_per_chunk_, result.rows() - row), result);
  }
  return result;
}

void UtteranceComputer::ComputeChunk(const Matrix& features, int first_row, int rows,
                                     Matrix& result) {
  const int factor = options_.frame_subsampling_factor;
  const int initial = first_row == 0 ? options_.extra_left_context_initial : -1;
  const int final = first_row + rows == result.rows() ? options_.extra_right_context_final : -1;
  const int left = context_.left + (initial >= 0 ? initial : options_.extra_left_context);
  const int right = context_.right + (final >= 0 ? final : options_.extra_right_context);

  // The chunk's first output is at t = 0, so that chunks of one length share a plan.
  Request request{.inputs = {{"input"}}, .outputs = {{"output"}}};
  Matrix input(left + (rows - 1) * factor + 1 + right, features.cols());
  for (int row = 0; row < input.rows(); ++row) {
    request.inputs[0].indexes.push_back({.t = row - left});
    const int frame = std::clamp(first_row * factor + row - left, 0, features.rows() - 1);
    std::copy_n(features.Row(frame).begin(), features.cols(), input.Row(row).begin());
  }
  for (int row = 0; row < rows; ++row) request.outputs[0].indexes.push_back({.t = row * factor});

  computer_.Prepare(request);
  computer_.SetInput(0, input);
  computer_.Forward({});
  const CuSubMatrix output = computer_.Output(0).values;  // One sequence is in order of time.
  Backend& backend = network_.backend();
  backend.Run(op::Copy{output, output, options_.acoustic_scale});
  if (options_.apply_exp) backend.Run(op::Exp{output, output});
  const size_t cols = result.cols();
  backend.Download(output, result.values().subspan(first_row * cols, rows * cols));
}

}  // namespace jebena
