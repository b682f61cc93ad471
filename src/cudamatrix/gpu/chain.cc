#include "cudamatrix/gpu/chain.h"

#include "cudamatrix/launch-tally.h"
#include "cudamatrix/scratch.h"

namespace jebena::gpu {
namespace {

void EnqueueNumerator(Launcher& gpu, Scratch& scratch, const op::ForwardBackward& op, Turn turn) {
  const CuGraph& graph = op.graph;
  const CuSubMatrix work = scratch.Matrix(1, op.values);
  const CuSubMatrix spare = scratch.Matrix(3, graph.states);
  gpu.Kernel("numerator", {op.sequences.count, graph.states, op.sequences.count, turn}, op.out,
             op.posteriors, op.in, op.final_weights, graph.entering, graph.leaving, graph.emitting,
             op.sequences, op.layers, work, spare);
}

// The launches of kernels/denominator.cl, and their working matrices.
class Denominator {
 public:
  Denominator(Launcher& gpu, const op::LeakyForwardBackward& op)
      : gpu_(gpu), op_(op), scratch_(gpu.backend()) {}

  void Enqueue(Turn last_turn) {
    Forward();
    if (!op_.posteriors.empty()) Backward();
    Grid grid = EachRow(sequences_, pdfs_);
    grid.turn = last_turn;
    gpu_.Kernel("denominator_results", grid, op_.out, totals_, op_.posteriors, op_.sequences,
                op_.leak);
  }

 private:
  static constexpr int kTile = 32;
  static_assert(kTile == kLanes);

  // A matrix of so many rows for each of `count` frames.
  struct Series {
    CuSubMatrix operator[](int t) const {
      return t < 0 ? CuSubMatrix()
                   : CuSubMatrix(buffer, size_t{1} * t * rows * stride, rows, cols, stride);
    }

    Buffer* buffer;
    int rows;
    int cols;
    int stride;
  };

  Series NewSeries(int count, int rows) {
    const int stride = across_ * span_;
    return {scratch_.Bytes(sizeof(float) * count * rows * stride), rows, sequences_, stride};
  }

  // More would fill the GPU better, but each group has to add up all parts of a sum.
  [[nodiscard]] int Parts() const {
    constexpr int kEnoughGroups = 528;
    return std::min(CeilDivide(std::max(states_, pdfs_), kThreads / span_),
                    kEnoughGroups / std::min(across_, 2));
  }

  [[nodiscard]] Grid EachState(int64_t groups) const {
    return {states_, sequences_, across_ * groups};
  }
  [[nodiscard]] Grid EachTile() const {
    return {pdfs_, sequences_,
            int64_t{frames_} * CeilDivide(pdfs_, kTile) * CeilDivide(sequences_, kTile)};
  }

  void Forward() {
    const Series sums = NewSeries(frames_, parts_);
    gpu_.Kernel("denominator_inputs", EachTile(), x_[0], op_.in, op_.sequences,
                op::kChainOutputLimit);
    for (int t = 0; t < frames_; ++t) {
      gpu_.Kernel("denominator_alpha", EachState(parts_), AlphaAfter(t), sums[0], AlphaAfter(t - 1),
                  x_[t], op_.initial, op_.graph.entering, op_.sequences, span_, parts_, t,
                  op_.leak);
    }
    gpu_.Kernel("denominator_totals", EachState(frames_), totals_, sums[0], op_.sequences, span_,
                parts_);
  }

  void Backward() {
    const Series flows = NewSeries(frames_, pdfs_);
    const Series betas = NewSeries(2, states_);
    const Series leaks = NewSeries(2, parts_);
    for (int t = frames_ - 1; t >= 0; --t) {
      const int now = t % 2;
      gpu_.Kernel("denominator_beta", EachState(int64_t{2} * parts_), flows[t], betas[now],
                  leaks[now], betas[1 - now], leaks[1 - now], AlphaAfter(t - 1), x_[t], totals_,
                  op_.initial, op_.graph.leaving, op_.graph.emitting, op_.sequences, span_, parts_,
                  t, pdfs_, op_.leak);
    }
    gpu_.Kernel("denominator_posteriors", EachTile(), op_.posteriors, flows[0], op_.sequences);
  }

  // Only the backward pass needs more than the latest.
  [[nodiscard]] int AlphasKept() const { return op_.posteriors.empty() ? 2 : frames_; }
  [[nodiscard]] CuSubMatrix AlphaAfter(int t) const {
    return alphas_[t < 0 ? t : t % AlphasKept()];
  }

  Launcher& gpu_;
  const op::LeakyForwardBackward& op_;
  Scratch scratch_;
  int sequences_ = op_.sequences.count;
  int frames_ = std::max(op_.sequences.longest, 1);
  int states_ = op_.graph.states;
  int pdfs_ = op_.in.cols();
  int span_ = static_cast<int>(std::bit_ceil<unsigned>(std::min(sequences_, kLanes)));
  int across_ = CeilDivide(sequences_, span_);
  int parts_ = Parts();
  Series x_ = NewSeries(frames_, pdfs_);
  Series alphas_ = NewSeries(AlphasKept(), states_);
  CuSubMatrix totals_ = scratch_.Matrix(frames_, sequences_);
};

}  // namespace

void Enqueue(Launcher& gpu, const op::ForwardBackward& op) {
  Scratch scratch(gpu.backend());
  EnqueueNumerator(gpu, scratch, op, Turn::kInOrder);
}

void Enqueue(Launcher& gpu, const op::LeakyForwardBackward& op) {
  Denominator(gpu, op).Enqueue(Turn::kInOrder);
}

// The numerator has only a group for each sequence, which leaves room for the denominator.
void Enqueue(Launcher& gpu, const op::ChainForwardBackward& op) {
  const GpuBackend& backend = gpu.backend();
  const bool is_timed = backend.profiler() != nullptr ||
                        (backend.tally() != nullptr && backend.tally()->measures_time);
  if (is_timed) return op.Decompose(gpu.backend());
  Scratch scratch(gpu.backend());
  EnqueueNumerator(gpu, scratch, op.numerator, Turn::kAside);
  Denominator(gpu, op.denominator).Enqueue(Turn::kRejoining);
}

void Enqueue(Launcher& gpu, const op::ChainDerivatives& op) {
  gpu.Kernel("chain_derivatives", EachRow(op.y), Operand(op.out), Operand(op.out),
             Operand(op.numerator), Operand(op.y), op.weights, op.squares, Operand(op.xent),
             op.xent_dots, Operand(op.xent_deriv), op.xent_scale, op::kChainOutputLimit);
}

}  // namespace jebena::gpu
