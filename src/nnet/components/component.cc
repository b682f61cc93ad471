#include "nnet/components/component.h"

#include "base/limits.h"

namespace jebena {

void Component::SetLearningRate(float rate) {
  if (update_) update_->learning_rate = rate * update_->learning_rate_factor;
}

void Component::Freeze() {
  if (update_) update_.swap(frozen_update_);
}

void Component::VisitFields(const std::function<void(const Field&)>& visit) {
  const FieldVisitor field(visit);
  if (std::optional<UpdateSettings>& update = update_ ? update_ : frozen_update_) {
    constexpr Stored kRarely = Stored::kUnlessDefault;
    field.Setting("LearningRateFactor", "learning-rate-factor", update->learning_rate_factor, 1,
                  kRarely);
    field.Setting("IsGradient", "", update->is_gradient, false, kRarely);
    field.Setting("MaxChange", "max-change", update->max_change, 0, kRarely);
    field.Setting("L2Regularize", "l2-regularize", update->l2_regularize, 0, kRarely);
    field.Setting("LearningRate", "learning-rate", update->learning_rate, 0.001);
  }
  Fields(field);
}

void Component::VisitFields(const std::function<void(const Field&)>& visit) const {
  const_cast<Component*>(this)->VisitFields(visit);  // One declaration serves reading and writing.
}

void SetOption(Component& component, std::string_view option, double value) {
  bool is_set = false;
  component.VisitFields([&](const Field& field) {
    if (field.option != option) return;
    SetScalar(field, value);
    is_set = true;
  });
  if (is_set) component.Validate();
}

void RequireDim(std::string_view option, int dim) {
  Require(dim > 0, "{} must be positive, found {}", option, dim);
  Require(dim <= kMaxDim, "{} is {}; the limit is {}", option, dim, kMaxDim);
}

void RequireDivides(std::string_view part_name, int part, std::string_view whole_name, int whole) {
  RequireDim(whole_name, whole);
  RequireDim(part_name, part);
  Require(whole % part == 0, "{}={} does not divide {}={}", part_name, part, whole_name, whole);
}

void RequireBlockDim(int block_dim, int dim) {
  RequireDim("dim", dim);
  Require(block_dim > 0 && dim % block_dim == 0, "block-dim={} does not divide dim={}", block_dim,
          dim);
}

}  // namespace jebena
