#include "train/updater.h"

#include "base/log.h"
#include "cudamatrix/capture-scope.h"
#include "cudamatrix/profile-range.h"

namespace jebena {
namespace {

// Calls `action(of_model, of_gradient, rate)` for each tensor. Statistics have a rate of 1.
template <class Action>
void ForEachTensor(const DeviceTensors::OfComponent& model,
                   const DeviceTensors::OfComponent& gradient, float rate, const Action& action) {
  for (size_t i = 0; i < gradient.parameters.size(); ++i) {
    action(model.parameters[i], gradient.parameters[i], rate);
  }
  for (size_t i = 0; i < gradient.statistics.size(); ++i) {
    action(model.statistics[i], gradient.statistics[i], 1.0F);
  }
}

}  // namespace

Updater::Updater(const DeviceNetwork& network, const Gradient& gradient)
    : network_(network),
      backend_(network.backend()),
      gradient_(gradient.tensors()),
      row_squares_(backend_),
      rates_and_limits_(backend_, Access::kReadOnly),
      squares_(backend_),
      shares_(backend_),
      times_clipped_(backend_) {
  for (int c = 0; c < network.num_components(); ++c) {
    const std::optional<UpdateSettings>& settings = network.component(c).update();
    if (settings && settings->learning_rate != 0) trained_.push_back({c, *settings});
  }
  const int count = Size(trained_);
  Matrix settings(2, count);
  for (int i = 0; i < count; ++i) {
    settings(0, i) = trained_[i].settings.learning_rate;
    settings(1, i) = trained_[i].settings.max_change;
  }
  rates_and_limits_.Assign(settings);
  squares_.Resize(count);
  shares_.Resize(count + 1);
  backend_.Run(op::Fill{times_clipped_.Resize(count + 1).AsRow()});
}

Future<bool> Updater::Apply(const UpdateStep& step) {
  const ProfileRange range(backend_, "update");
  const CaptureScope capture(backend_);
  ++steps_;
  const CuSubMatrix squares = squares_.view().AsRow();
  backend_.Run(op::Fill{squares});
  for (int i = 0; i < Size(trained_); ++i) {
    Regularize(trained_[i], step.l2_scale);
    Measure(trained_[i], squares.Cols(i, 1));
  }
  const CuSubMatrix shares = shares_.view().AsRow();
  backend_.Run(op::MaxChange{.out = shares,
                             .times_clipped = times_clipped_.view().AsRow(),
                             .squares = squares,
                             .rates = rates_and_limits_.view().Row(0),
                             .limits = rates_and_limits_.view().Row(1),
                             .scale = step.scale,
                             .limit = step.max_change,
                             .limit_scale = step.max_change_scale});
  const CuSubVector is_finite = shares_.view().Range(Size(trained_), 1);
  for (int i = 0; i < Size(trained_); ++i) {
    Move(trained_[i], shares.Cols(i, 1), step.scale);
    DecayGradient(trained_[i], is_finite.AsRow(), step.momentum);
  }
  return [flag = backend_.DownloadAsync(is_finite)] { return flag().front() != 0; };
}

void Updater::Regularize(const Trained& trained, float l2_scale) {
  const float weight = -2 * l2_scale * trained.settings.l2_regularize;
  if (weight == 0) return;
  const float full_rate = trained.settings.learning_rate;
  ForEachTensor(network_.tensors()[trained.component], gradient_[trained.component], full_rate,
                [&](const CuSubMatrix& model, const CuSubMatrix& gradient, float rate) {
                  backend_.Run(op::Add{gradient, model, weight * (full_rate / rate)});
                });
}

void Updater::Measure(const Trained& trained, const CuSubMatrix& sum) {
  for (const CuSubMatrix& tensor : gradient_[trained.component].parameters) {
    if (tensor.empty()) continue;
    const CuSubMatrix per_row = row_squares_.Resize(tensor.rows()).AsColumn();
    backend_.Run(op::RowDots{per_row, tensor, tensor});
    backend_.Run(op::AddColumnSums{sum, per_row});
  }
}

void Updater::Move(const Trained& trained, const CuSubMatrix& share, float scale) {
  ForEachTensor(
      network_.tensors()[trained.component], gradient_[trained.component],
      trained.settings.learning_rate,
      [&](const CuSubMatrix& model, const CuSubMatrix& gradient, float rate) {
        backend_.Run(op::ScaleBy{model, gradient, share, scale * rate, WriteMode::kAccumulate});
      });
}

void Updater::DecayGradient(const Trained& trained, const CuSubMatrix& is_finite, float momentum) {
  const DeviceTensors::OfComponent& lists = gradient_[trained.component];
  for (const auto* list : {&lists.parameters, &lists.statistics}) {
    for (const CuSubMatrix& tensor : *list) {
      momentum == 0 ? backend_.Run(op::Fill{tensor})
                    : backend_.Run(op::ScaleBy{tensor, tensor, is_finite, momentum});
    }
  }
}

void Updater::LogLimits() const {
  const Matrix times_clipped = Download(backend_, times_clipped_.view().AsRow());
  for (int i = 0; i < times_clipped.cols(); ++i) {
    if (times_clipped(0, i) == 0) continue;
    const double percent = 100.0 * times_clipped(0, i) / static_cast<double>(steps_);
    if (i == Size(trained_)) {
      Log("The global max-change was enforced {:g} % of the time.", percent);
    } else {
      Log("For {}, per-component max-change was enforced {:g} % of the time.",
          network_.network().components[trained_[i].component].name, percent);
    }
  }
}

}  // namespace jebena
