#include "nnet/inference/frame-computer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/limits.h"
#include "nnet/plan/rows.h"

namespace jebena {
namespace {

// Reads of the i-vector at t = 0 become reads at the reader's own time.
void FollowIvectorInTime(Descriptor& descriptor) {
  for (Descriptor& operand : descriptor.operands) FollowIvectorInTime(operand);
  if (descriptor.kind != Descriptor::Kind::kReplaceT || descriptor.number != 0) return;
  const Descriptor& operand = descriptor.operands.front();
  if (operand.kind == Descriptor::Kind::kNode && operand.node == "ivector")
    descriptor = Descriptor(operand);
}

// An i-vector for the whole utterance is the same wherever a chunk starts. `network` ends as it
// was.
bool ChunksMatter(Network& network, const IvectorOptions& ivectors) {
  if (!ivectors.online.empty()) return true;
  std::vector<Node> nodes = network.nodes;
  for (Node& node : network.nodes) FollowIvectorInTime(node.input);
  const bool is_invariant = Dataflow(network).IsTimeInvariant();
  network.nodes = std::move(nodes);
  return !is_invariant;
}

int RowsPerChunk(Network& network, const FrameOptions& options) {
  const Dataflow flow(network);
  const int64_t factor = options.frame_subsampling_factor;
  if (flow.PoolsSequences()) return kMaxTime;
  if (flow.SequenceStride() > 0) {
    return options.max_sequence_frames == 0
               ? kMaxTime
               : CeilDivide(options.max_sequence_frames, options.frame_subsampling_factor);
  }
  // Where chunks cannot change the result, long ones waste less work on context.
  constexpr int64_t kEfficientFrames = 1024;
  const int64_t frames = ChunksMatter(network, options.ivectors)
                             ? std::min(options.frames_per_chunk, kMaxDim)
                             : kEfficientFrames;
  return static_cast<int>(RoundUp(frames, std::lcm(factor, ModulusOf(network))) / factor);
}

const FrameOptions& CheckedAgainst(const Network& network, const FrameOptions& options) {
  const bool takes_ivectors = TakesIvectors(network);
  Require(takes_ivectors || !options.ivectors.any(),
          R"(i-vectors are given, but the network has no input "ivector")");
  Require(!takes_ivectors || options.ivectors.any(),
          R"(the network has the input "ivector"; give --ivectors or --online-ivectors)");
  const Dataflow flow(network);
  Require(flow.PoolsSequences() ||
              options.frame_subsampling_factor % std::max(flow.SequenceStride(), 1) == 0,
          "the network has a time-stride of {}, so --frame-subsampling-factor must be a multiple "
          "of that",
          flow.SequenceStride());
  return options;
}

}  // namespace

void FrameOptions::Bind(Options& options) {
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
  options.Bind("max-sequence-frames", max_sequence_frames,
               "If not 0, attention sees an utterance in chunks of this many frames");
  options.Bind("pad-input", pad_input,
               "Repeat the first and last frames as needed; if false, there are fewer outputs");
  options.Bind("acoustic-scale", acoustic_scale, "Multiply the output by this");
  options.Bind("apply-exp", apply_exp, "Take exp of the output, last");
  ivectors.Bind(options);
  batch.Bind(options);
}

void FrameOptions::Validate() const {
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
  check("max-sequence-frames", max_sequence_frames, 0);
  Require(std::isfinite(acoustic_scale), "--acoustic-scale must be finite");
  ivectors.Validate();
}

FrameComputer::FrameComputer(Device device, Network network, const Vector& priors,
                             const FrameOptions& options)
    : options_(CheckedAgainst(network, options)),
      context_(ContextOf(network)),
      rows_per_chunk_(RowsPerChunk(network, options)),
      has_one_row_(HasOneRow(network, "output")),
      prior_terms_(device.backend),
      computer_(device, std::move(network), std::bind_front(&FrameComputer::Postprocess, this)) {
  if (has_one_row_) options_.frame_subsampling_factor = 1;  // It pools every frame.
  if (priors.empty()) return;
  Matrix terms(2, Size(priors));
  for (int pdf = 0; pdf < Size(priors); ++pdf) {
    terms(0, pdf) = options.acoustic_scale;
    terms(1, pdf) = -options.acoustic_scale * std::log(priors[pdf]);
  }
  prior_terms_.Assign(terms);
}

void FrameComputer::Compute(
    const UtteranceSource& utterances,
    const std::function<void(const std::string&, const StreamedMatrix&)>& consume) {
  IvectorSource source(options_.ivectors);
  const auto make_job = [&](const std::string& key, Matrix frames, FrameMask mask) -> Job {
    const int context = options_.pad_input ? 0 : context_.left + context_.right;
    if (frames.rows() <= context)
      throw ItemError("it has {} frames, and the network needs {}", frames.rows(), context + 1);
    const int all_rows = CeilDivide(frames.rows() - context, options_.frame_subsampling_factor);
    const RowRange rows = options_.pad_input ? RowsToCompute(mask) : RowRange{0, all_rows};
    const int chunks = CeilDivide(rows.end - rows.first, rows_per_chunk_);
    Ivectors ivectors = source.Of(key);
    // The last chunk's i-vector is tried now, while an error can still name the utterance.
    if (const Vector last = ivectors.AtFrame(chunks > 0 ? SpanOf(chunks - 1, rows).Middle() : 0);
        !last.empty()) {
      computer_.RequireInputDim("ivector", Size(last));
    }
    return {chunks,
            [this, rows, frames = std::move(frames), mask = std::move(mask),
             ivectors = std::move(ivectors)](int chunk) {
              return MakeChunk(frames, mask, ivectors, SpanOf(chunk, rows));
            },
            [&, key, all_rows, rows, chunks](const Job::NextRows& next_rows) {
              consume(key, has_one_row_ ? ZeroPadded(1, {0, chunks}, next_rows)
                                        : ZeroPadded(all_rows, rows, next_rows));
            }};
  };
  StreamUtterances(computer_, utterances, options_.batch, make_job);
  source.Close();
}

FrameComputer::RowRange FrameComputer::RowsToCompute(const FrameMask& mask) const {
  const int factor = options_.frame_subsampling_factor;
  return {CeilDivide(mask.first(), factor), CeilDivide(mask.last() + 1, factor)};
}

FrameComputer::Span FrameComputer::SpanOf(int chunk, const RowRange& rows) const {
  const int first = rows.first + chunk * rows_per_chunk_;
  const int last = first + std::min(rows_per_chunk_, rows.end - first) - 1;
  const int factor = options_.frame_subsampling_factor;
  return {first * factor, last * factor, chunk == 0, last == rows.end - 1};
}

StreamedMatrix FrameComputer::ZeroPadded(int rows, const RowRange& computed,
                                         const Job::NextRows& next_rows) const {
  const int dim = computer_.output_dim();
  return {rows, dim, [&next_rows, computed, zeros = Vector(dim), row = 0]() mutable {
            const std::span<const float> next = row >= computed.first && row < computed.end
                                                    ? next_rows()
                                                    : std::span<const float>(zeros);
            row += Size(next) / Size(zeros);
            return next;
          }};
}

Chunk FrameComputer::MakeChunk(const Matrix& features, const FrameMask& mask,
                               const Ivectors& ivectors, const Span& span) const {
  const int initial = span.is_first ? options_.extra_left_context_initial : -1;
  const int final = span.is_last ? options_.extra_right_context_final : -1;
  int left = context_.left + (initial >= 0 ? initial : options_.extra_left_context);
  const int right = context_.right + (final >= 0 ? final : options_.extra_right_context);
  const int reach = span.last_output - span.first_output;
  int first = span.first_output - left;
  int count = left + reach + 1 + right;
  if (!options_.pad_input) {
    // The last chunk also has the frames that complete no output, since group norm counts them.
    const int own = span.first_output + context_.left;
    first = std::max(own - left, 0);
    left = own - first;
    count = (span.is_last ? features.rows() : std::min(own + reach + 1 + right, features.rows())) -
            first;
  }
  return {.input = ReplicatePad(features, first, count, mask.first(), mask.last()),
          .mask = mask.Slice(first, count),
          .first_time = -left,
          .ivector = ivectors.AtFrame(span.Middle()),
          .outputs = has_one_row_ ? 1 : reach / options_.frame_subsampling_factor + 1,
          .output_step = options_.frame_subsampling_factor};
}

void FrameComputer::Postprocess(Backend& backend, const CuSubMatrix& outputs) const {
  if (const CuSubMatrix& terms = prior_terms_.view(); !terms.empty()) {
    backend.Run(op::MultiplyAdd(outputs, outputs, terms.Row(0), terms.Row(1)));
  } else {
    backend.Run(op::Copy(outputs, outputs, options_.acoustic_scale));
  }
  if (options_.apply_exp) backend.Run(op::Map{Functor::kExp, outputs, {outputs}});
}

}  // namespace jebena
