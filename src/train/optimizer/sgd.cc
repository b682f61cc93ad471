#include "train/optimizer/sgd.h"

#include <algorithm>
#include <cmath>

#include "cudamatrix/profile-range.h"
#include "cudamatrix/scratch.h"

namespace jebena {

Sgd::Group::Group(Backend& backend, const FlatBuffer& model, const FlatBuffer& derivatives,
                  const Vector& segment_rates, const Vector& segment_l2)
    : values(model.chunks()),
      gradient(derivatives.chunks()),
      rates(backend),
      l2(backend, Access::kReadOnly),
      velocity(backend) {
  rates.Assign(model.SegmentsToChunks(segment_rates));
  const Matrix weights = model.PerChunk(segment_l2);
  if (std::ranges::count(weights.values(), 0) < weights.rows()) l2.Assign(weights);
}

Sgd::Sgd(const DeviceNetwork& network, const SgdOptions& options)
    : backend_(network.backend()),
      momentum_(options.momentum),
      gradient_(network, options.natural_gradient_period),
      max_change_(network, options.max_param_change) {
  const DeviceTensors& model = network.tensors();
  Vector rates = network.UpdateSetting(&UpdateSettings::learning_rate);
  Vector l2 = network.UpdateSetting(&UpdateSettings::l2_regularize);
  groups_.emplace_back(backend_, model.parameters(), gradient_.tensors().parameters(), rates, l2);

  // Kaldi updates a trained component's statistics with its parameters, but at a rate of 1.
  for (int c = 0; c < network.num_components(); ++c) {
    l2[c] *= rates[c];
    rates[c] = rates[c] != 0 ? 1 : 0;
  }
  if (network.HasTrainedStatistics()) {
    groups_.emplace_back(backend_, model.statistics(), gradient_.tensors().statistics(), rates, l2);
  }
  Group& parameters = groups_.front();
  if (momentum_ != 0)
    parameters.velocity.Resize(parameters.gradient.rows(), parameters.gradient.cols());
}

Gradient& Sgd::BeginStep(Learning learning) {
  gradient_.UpdateEstimates();
  gradient_.set_learning(learning);
  return gradient_;
}

void Sgd::Step(const StepOptions& options) {
  using enum Functor;
  const ProfileRange range(backend_, "update");
  // It is 0 before the first step, and after one that was dropped.
  const CuSubVector global_factor = max_change_.global_factor();
  // The statistics take the learning rate only in their L2 term.
  const auto is_parameters = [&](const Group& group) { return &group == groups_.data(); };
  // Without momentum the L2 term needs no pass of its own.
  std::vector<Operands> directions;
  for (const Group& group : groups_) {
    const float l2 = -2 * options.l2_scale * (is_parameters(group) ? 1 : options.rate);
    const Operand weights = options.l2_scale != 0 ? OrConstant(group.l2.view(), 0) : 0;
    directions.push_back({group.direction(), group.values, momentum_ == 0 ? weights : 0, l2});
    if (momentum_ == 0) continue;
    if (!weights.is_constant)
      backend_.Run(
          op::Map{kAddScaled, group.gradient, {group.values, weights, l2, group.gradient}});
    const CuSubMatrix& velocity = group.velocity.view();
    backend_.Run(
        op::Map{kMomentum, velocity, {group.gradient, velocity, momentum_, global_factor.AsRow()}});
  }

  const float scale = options.scale * (1 - momentum_);
  Scratch scratch(backend_);
  const CuSubMatrix squares = scratch.Matrix(groups_.front().values.rows(), 1);
  const bool adds_l2 = !directions.front()[2].is_constant;
  backend_.Run(adds_l2 ? op::RowSums{kSquareWithL2, squares, directions.front()}
                       : op::RowSums{kSquare, squares, {directions.front()[0]}});
  max_change_.Clip(squares, scale * options.rate,
                   options.max_change_scale * std::abs(options.scale));

  for (const Group& group : groups_) {
    const CuSubMatrix rates = scratch.Matrix(group.values.rows(), 1);
    backend_.Run(op::SparseGemm{rates, group.rates.view(), max_change_.factors()});
    op::Map step{kStepWithL2, group.values, directions[&group - groups_.data()]};
    step.in.Append(rates);
    step.in.Append(scale * (is_parameters(group) ? options.rate : 1));
    backend_.Run(step);
    // The statistics keep their momentum in place, where a GRU's self-repair reads it.
    backend_.Run(momentum_ != 0 && group.velocity.view().empty()
                     ? op::Map{kMomentum,
                               group.gradient,
                               {0, group.gradient, momentum_, global_factor.AsRow()}}
                     : op::Fill(group.gradient));
  }
}

Future<bool> Sgd::EndStep() {
  gradient_.SendSums();
  return [factor = backend_.DownloadAsync(max_change_.global_factor())] {
    return factor().front() != 0;
  };
}

void Sgd::Sync(StateScope scope, StateArchive& archive) {
  if (scope == StateScope::kPerWorker) return gradient_.Sync(archive);
  archive.Sync(groups_.front().velocity.view());
  archive.Sync(gradient_.tensors().statistics().chunks());
  max_change_.Sync(archive);
}

}  // namespace jebena
