#include "train/optimizer/max-change.h"

#include "base/log.h"
#include "cudamatrix/scratch.h"

namespace jebena {

MaxChange::MaxChange(const DeviceNetwork& network, float global_limit)
    : network_(network),
      components_(network.num_components()),
      global_limit_(global_limit),
      chunks_of_components_(network.backend()),
      rates_(network.backend(), Access::kReadOnly),
      limits_(network.backend(), Access::kReadOnly),
      factors_(network.backend()),
      times_clipped_(network.backend()) {
  chunks_of_components_.Assign(
      network.tensors().parameters().SegmentsToChunks(Vector(components_, 1)).Transposed());
  rates_.Assign({components_, 1, network.UpdateSetting(&UpdateSettings::learning_rate)});
  limits_.Assign({components_, 1, network.UpdateSetting(&UpdateSettings::max_change)});
  for (CuVector* vector : {&factors_, &times_clipped_}) {
    network.backend().Run(op::Fill(vector->Resize(components_ + 1).AsRow()));
  }
}

void MaxChange::Clip(const CuSubMatrix& chunk_squares, float scale, float limit_scale) {
  using enum Functor;
  Backend& backend = network_.backend();
  Scratch scratch(backend);
  const CuSubMatrix squares = scratch.Matrix(components_, 1);
  backend.Run(op::SparseGemm{squares, chunks_of_components_.view(), chunk_squares});
  backend.Run(op::Map{
      kClipFactor, factors(), {squares, rates_.view(), scale, limits_.view(), limit_scale}});

  const CuSubMatrix global = global_factor().AsRow();
  backend.Run(op::ColumnSums{kClippedSquares, global, {squares, rates_.view(), factors()}});
  backend.Run(op::Map{kClipFactor, global, {global, 1, scale, global_limit_, limit_scale}});

  const CuSubMatrix counts = times_clipped_.view().AsRow();
  backend.Run(op::Map{kCountIfClipped, counts, {factors_.view().AsRow(), counts}});
  backend.Run(op::MultiplyAdd(factors(), factors(), global));
  ++steps_;
}

void MaxChange::Sync(StateArchive& archive) {
  archive.Sync(factors_.view().AsRow());
  archive.Sync(times_clipped_.view().AsRow());
  archive.Sync(steps_);
}

void MaxChange::LogSummary() const {
  const Matrix counts = Download(network_.backend(), times_clipped_.view().AsRow());
  for (int c = 0; c <= components_; ++c) {
    if (counts(0, c) == 0) continue;
    const double percent = 100.0 * counts(0, c) / static_cast<double>(steps_);
    if (c == components_) {
      Log("The global max-change was enforced {:g} % of the time.", percent);
    } else {
      Log("For {}, per-component max-change was enforced {:g} % of the time.",
          network_.network().components[c].name, percent);
    }
  }
}

}  // namespace jebena
