#include "cudamatrix/gpu/chain.h"

#include "cudamatrix/launch-tally.h"
#include "cudamatrix/scratch.h"

namespace jebena::gpu {
namespace {

void EnqueueNumerator(Launcher& gpu, Scratch& scratch, const op::ForwardBackward& op,
                      LaunchOrder order) {
  const CuGraph& graph = op.graph;
  const CuSubMatrix work = scratch.Matrix(1, op.values);
  const CuSubMatrix spare = scratch.Matrix(3, graph.states);
  gpu.Kernel("numerator", {op.sequences.count, graph.states, op.sequences.count, order}, op.out,
             op.posteriors, op.in, op.final_weights, graph.entering, graph.leaving, graph.emitting,
             op.sequences, op.layers, work, spare);
}

// The launches of kernels/denominator.cl, and their working matrices.
class Denominator {
 public:
  Denominator(Launcher& gpu, const op::LeakyForwardBackward& op)
      : gpu_(gpu), op_(op), scratch_(gpu.backend()) {}

  void Enqueue(LaunchOrder last_order) {
    Forward();
    if (!op_.posteriors.empty()) Backward();
    Grid grid = EachRow(sequences_, pdfs_);
    grid.order = last_order;
    gpu_.Kernel("denominator_results", grid, op_.out, totals_, op_.posteriors, op_.sequences,
                op_.leak);
  }

 private:
  static constexpr int kTile = 32;
  static_assert(kTile == kLanes);

  // Of so many rows for each of `count` frames.
  CuSubMatrix NewSeries(int count, int rows) {
    const int stride = across_ * 4 * span_;
    return {scratch_.Bytes(sizeof(float) * count * rows * stride), 0, rows, sequences_, stride};
  }

  // A frame of such a graph takes less time than a launch.
  [[nodiscard]] bool IsSmall() const { return std::max(states_, pdfs_) <= 4 * kThreads; }

  // More would fill the GPU better, but each group has to add up all parts of a sum.
  [[nodiscard]] int Parts() const {
    constexpr int kEnoughGroups = 528;
    if (IsSmall()) return 1;
    return std::min(CeilDivide(std::max(states_, pdfs_), kThreads / span_),
                    CeilDivide(kEnoughGroups, across_));
  }

  // Groups that share a sum can meet only between launches.
  [[nodiscard]] int FramesPerLaunch() const { return parts_ == 1 ? frames_ : 1; }

  [[nodiscard]] Grid EachState(int64_t groups) const {
    return {states_, sequences_, across_ * groups};
  }
  [[nodiscard]] Grid EachTile() const {
    return {pdfs_, sequences_,
            int64_t{frames_} * CeilDivide(pdfs_, kTile) * CeilDivide(sequences_, kTile)};
  }

  void Forward() {
    const CuSubMatrix sums = NewSeries(frames_, parts_);
    gpu_.Kernel("denominator_inputs", EachTile(), x_, op_.in, op_.sequences, op::kChainOutputLimit);
    for (int t = 0; t < frames_; t += FramesPerLaunch()) {
      gpu_.Kernel("denominator_alpha", EachState(parts_), alphas_, sums, x_, op_.initial,
                  op_.graph.entering, op_.sequences, span_, parts_, t, t + FramesPerLaunch(),
                  AlphasKept(), pdfs_, op_.leak);
    }
    gpu_.Kernel("denominator_totals", EachState(frames_), totals_, sums, op_.sequences, span_,
                parts_);
  }

  void Backward() {
    const CuSubMatrix flows = NewSeries(frames_, pdfs_);
    const CuSubMatrix betas = NewSeries(2, states_);
    const CuSubMatrix leaks = NewSeries(2, parts_);
    for (int end = frames_; end > 0; end -= FramesPerLaunch()) {
      gpu_.Kernel("denominator_beta", EachState(parts_), flows, betas, leaks, alphas_, x_, totals_,
                  op_.initial, op_.graph.leaving, op_.graph.emitting, op_.sequences, span_, parts_,
                  end - FramesPerLaunch(), end, pdfs_, op_.leak);
    }
    gpu_.Kernel("denominator_posteriors", EachTile(), op_.posteriors, flows, op_.sequences);
  }

  // Only the backward pass needs more than the latest.
  [[nodiscard]] int AlphasKept() const { return op_.posteriors.empty() ? 2 : frames_; }

  Launcher& gpu_;
  const op::LeakyForwardBackward& op_;
  Scratch scratch_;
  int sequences_ = op_.sequences.count;
  int frames_ = std::max(op_.sequences.longest, 1);
  int states_ = op_.graph.states;
  int pdfs_ = op_.in.cols();
  int span_ = IsSmall() ? 1 : Strips::SpanFor(std::min(sequences_, 2 * kLanes));
  int across_ = CeilDivide(sequences_, 4 * span_);
  int parts_ = Parts();
  CuSubMatrix x_ = NewSeries(frames_, pdfs_);
  CuSubMatrix alphas_ = NewSeries(AlphasKept(), states_);
  CuSubMatrix totals_ = NewSeries(1, frames_);
};

}  // namespace

void Enqueue(Launcher& gpu, const op::ForwardBackward& op) {
  Scratch scratch(gpu.backend());
  EnqueueNumerator(gpu, scratch, op, LaunchOrder::kSerial);
}

void Enqueue(Launcher& gpu, const op::LeakyForwardBackward& op) {
  Denominator(gpu, op).Enqueue(LaunchOrder::kSerial);
}

// The numerator has only a group for each sequence, which leaves room for the denominator.
void Enqueue(Launcher& gpu, const op::ChainForwardBackward& op) {
  const GpuBackend& backend = gpu.backend();
  const bool is_timed = backend.profiler() != nullptr ||
                        (backend.tally() != nullptr && backend.tally()->measures_time);
  if (is_timed) return op.Decompose(gpu.backend());
  Scratch scratch(gpu.backend());
  EnqueueNumerator(gpu, scratch, op.numerator, LaunchOrder::kFork);
  Denominator(gpu, op.denominator).Enqueue(LaunchOrder::kJoin);
}

void Enqueue(Launcher& gpu, const op::ChainDerivatives& op) {
  gpu.Kernel("chain_derivatives", EachRow(op.y), Operand(op.out), Operand(op.out),
             Operand(op.numerator), Operand(op.y), op.weights, op.squares, Operand(op.xent),
             op.xent_dots, Operand(op.xent_deriv), op.xent_scale, op::kChainOutputLimit);
}

}  // namespace jebena::gpu
