#include "nnet/components/component.h"

#include "base/limits.h"

namespace jebena {

void Component::VisitFields(const std::function<void(const Field&)>& visit) {
  const FieldVisitor field(visit);
  if (update_) {
    constexpr Stored kRarely = Stored::kUnlessDefault;
    field.Setting("LearningRateFactor", "learning-rate-factor", update_->learning_rate_factor, 1,
                  kRarely);
    field.Setting("IsGradient", "", update_->is_gradient, false, kRarely);
    field.Setting("MaxChange", "max-change", update_->max_change, 0, kRarely);
    field.Setting("L2Regularize", "l2-regularize", update_->l2_regularize, 0, kRarely);
    field.Setting("LearningRate", "learning-rate", update_->learning_rate, 0.001);
  }
  Fields(field);
}

void Component::VisitFields(const std::function<void(const Field&)>& visit) const {
  const_cast<Component*>(this)->VisitFields(visit);  // One declaration serves reading and writing.
}

void SetOption(Component& component, std::string_view option, double value) {
  component.VisitFields([&](const Field& field) {
    if (field.option == option) SetScalar(field, value);
  });
  component.Validate();
}

void RequireDim(std::string_view option, int dim) {
  Require(dim > 0, "{} must be positive, found {}", option, dim);
  Require(dim <= kMaxDim, "{} is {}; the limit is {}", option, dim, kMaxDim);
}

void RequireBlockDim(int block_dim, int dim) {
  RequireDim("dim", dim);
  Require(block_dim > 0 && dim % block_dim == 0, "block-dim={} does not divide dim={}", block_dim,
          dim);
}

}  // namespace jebena
