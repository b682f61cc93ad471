// Runs plans. A minibatch is Prepare(), SetInput() for each input, Forward(), and for training the
// outputs' derivatives and Backward(). Each step gets a profile range named after its node and
// pass, so no component has profiling code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "nnet/computer/device-network.h"
#include "nnet/computer/gradient.h"
#include "nnet/computer/plan-cache.h"

namespace jebena {

struct RunOptions {
  uint64_t seed = 0;  // Of this minibatch.
  bool store_statistics = false;
  bool is_first_minibatch = false;
};

// An output in the plan's order of rows. Padded rows are zero.
struct OutputRows {
  static constexpr int kMasked = Computation::kUnused;

  [[nodiscard]] bool HasMaskedRows() const {
    return std::ranges::find(rows, kMasked) != rows.end();
  }

  CuSubMatrix values;
  CuSubMatrix deriv;  // For the caller to overwrite. Empty without a gradient.
  // For each index of the request, its row, or kMasked.
  std::span<const int> rows;
  // If the request allows it, the caller may have to assign this in place of `deriv`.
  CuSparseMatrix* sparse_deriv = nullptr;
};

class Computer {
 public:
  explicit Computer(const DeviceNetwork& network) : Computer(network, network.backend()) {}
  // On a fork of the network's back end.
  Computer(const DeviceNetwork& network, Backend& backend);

  void Prepare(const Request& request);

  // Inputs and outputs are numbered as in the request, and have its order of rows.
  void SetInput(int input, const Matrix& values);
  void Forward(const RunOptions& options);
  [[nodiscard]] OutputRows Output(int output) const;
  // Masked rows are zeros.
  [[nodiscard]] Matrix DownloadOutput(int output) const;
  void Backward(Gradient& gradient);

  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] const PlanCache& plans() const { return plans_; }

  // Until the next Prepare().
  void ReleaseMemory() { arena_ = GrowingBuffer(backend_); }

 private:
  void PrepareBackward();
  void RunSteps(Step::Direction direction);
  // Fills and copies wait for the next step of another kind, so that they can share a launch.
  void RunCopies();
  void Run(const Step& /*step*/, const step::Caller& /*action*/) {}
  void Run(const Step& step, const step::Fill& action);
  void Run(const Step& step, const step::Copy& action);
  void Run(const Step& step, const step::GatherRows& action);
  void Run(const Step& step, const step::ZeroPaddedRows& action);
  void Run(const Step& step, step::Forward action);
  void Run(const Step& step, step::Backward action);
  void Run(const Step& step, const step::Gradient& action);

  // The GEMMs of a component that takes tiles skip the end of a bucket.
  [[nodiscard]] int SlotsToMultiply(int vertex, int first_slot, int slots) const;

  [[nodiscard]] const Computation& current() const { return plans_.current(); }
  [[nodiscard]] CuSubMatrix Resolve(const View& view) const;
  // Valid until the end of the step.
  CuTiledMatrix Resolve(const std::vector<Tile>& tiles);
  [[nodiscard]] CuSparseView Resolve(std::optional<int> gather, Step::Direction direction) const;
  // `rows` says which of the vertex's slots the pass has.
  template <class Action>
  Pass MakePass(int vertex, const Action& action, const View& rows);
  Pass PassWithoutViews(int vertex, const View& rows);

  const DeviceNetwork& network_;
  Backend& backend_;
  PlanCache plans_;
  GrowingBuffer arena_;
  RunOptions options_;
  Gradient* gradient_ = nullptr;

  std::map<std::pair<int, int>, CuMatrix> memos_;  // By vertex and first slot.
  // By vertex.
  std::map<int, std::unique_ptr<CuSparseMatrix>> sparse_derivs_;
  std::map<int, CuMatrix> gradient_sums_;

  // Per vertex.
  std::vector<uint64_t> stream_numbers_;
  std::vector<std::string> forward_names_;
  std::vector<std::string> backward_names_;

  // Reused from step to step.
  std::vector<std::vector<CuTile>> tile_lists_;
  size_t tile_lists_in_use_ = 0;
  std::vector<GradientCall> calls_;
  std::vector<op::ScaledCopy> copies_;
  Vector staging_;
};

}  // namespace jebena
