#include "train/optimizer/adamw.h"

#include <cmath>

#include "base/log.h"
#include "cudamatrix/eager.h"
#include "cudamatrix/profile-range.h"

namespace jebena {

void AdamwOptions::Bind(Options& options) {
  options.Bind("adam-beta1", beta1, "With adamw: the decay of the gradient's mean");
  options.Bind("adam-beta2", beta2, "That of its square");
  options.Bind("adam-epsilon", epsilon, "Added to the root of that");
  options.Bind("weight-decay", weight_decay,
               "Each step shrinks the weights by this times the rate");
  options.Bind("max-gradient-norm", max_gradient_norm,
               "The gradient is clipped to this; 0 for no limit");
}

void AdamwOptions::Validate() const {
  Require(beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1,
          "--adam-beta1 and --adam-beta2 must be at least 0 and below 1");
  Require(epsilon > 0, "--adam-epsilon must be positive");
  Require(weight_decay >= 0, "--weight-decay cannot be negative");
  Require(max_gradient_norm >= 0, "--max-gradient-norm cannot be negative");
}

Adamw::Adamw(const DeviceNetwork& network, const AdamwOptions& options)
    : backend_(network.backend()),
      model_(network.tensors()),
      options_(options),
      gradient_(network),
      means_(backend_),
      squares_(backend_),
      rates_(backend_, Access::kReadOnly),
      clipping_(backend_) {
  const CuSubMatrix& chunks = model_.parameters().chunks();
  for (CuMatrix* moment : {&means_, &squares_})
    backend_.Run(op::Fill(moment->Resize(chunks.rows(), chunks.cols())));
  rates_.Assign(
      model_.parameters().PerChunk(network.UpdateSetting(&UpdateSettings::learning_rate)));
  backend_.Run(op::Fill(clipping_.Resize(2).AsRow()));
}

void Adamw::Clip() {
  using enum Functor;
  Scratch scratch(backend_);
  const CuSubMatrix factor = clipping_.view().AsRow().Cols(0, 1);
  const CuSubMatrix count = clipping_.view().AsRow().Cols(1, 1);
  const Eager gradient(scratch, gradient_.tensors().parameters().chunks());
  const Eager squares = gradient.RowSums(kSquare).ColumnSums();
  backend_.Run(op::Map{kClipFactor, factor, {squares, 1, 1, options_.max_gradient_norm, 1}});
  backend_.Run(op::Map{kCountIfClipped, count, {factor, count}});
}

void Adamw::Step(const StepOptions& options) {
  using enum Functor;
  const ProfileRange range(backend_, "update");
  Clip();
  ++steps_;
  // The moments start at 0, and so fall short by these factors.
  const double of_mean = 1 - std::pow(options_.beta1, steps_);
  const double of_root = std::sqrt(1 - std::pow(options_.beta2, steps_));
  Scratch scratch(backend_);
  const CuSubMatrix factor = clipping_.view().AsRow().Cols(0, 1);
  const Eager rates = (Eager(scratch, rates_.view()) * options.rate).Map(kMask, {factor});
  backend_.Run(op::AdamwStep{.out = model_.parameters().chunks(),
                             .gradient = gradient_.tensors().parameters().chunks(),
                             .means = means_.view(),
                             .squares = squares_.view(),
                             .rates = rates.view(),
                             .factor = factor,
                             .beta1 = options_.beta1,
                             .beta2 = options_.beta2,
                             .correction = static_cast<float>(of_root / of_mean),
                             .epsilon = static_cast<float>(options_.epsilon * of_root),
                             .decay = options_.weight_decay});
  // Those of recurrent cells travel with the gradient.
  const CuSubMatrix& statistics = model_.statistics().chunks();
  const CuSubMatrix& gathered = gradient_.tensors().statistics().chunks();
  backend_.Run(op::Map{kAddScaled,
                       statistics,
                       {gathered, Eager(scratch, factor).Map(kGreater, {0}), 1, statistics}});
  backend_.Run(op::Fill(gathered));
}

Future<bool> Adamw::EndStep() {
  return [factor = backend_.DownloadAsync(clipping_.view())] { return factor().front() != 0; };
}

void Adamw::Sync(StateScope scope, StateArchive& archive) {
  if (scope == StateScope::kPerWorker) return;
  for (const CuMatrix* state : {&means_, &squares_}) archive.Sync(state->view());
  archive.Sync(clipping_.view().AsRow());
  archive.Sync(steps_);
}

void Adamw::LogSummary() const {
  const double clipped = Download(backend_, clipping_.view().AsRow())(0, 1);
  Log("The gradient was clipped {:g} % of the time.", 100 * clipped / static_cast<double>(steps_));
}

}  // namespace jebena
