// A component is its fields and its mathematics. It holds host values only; a pass brings their
// copies on the device. See docs/adding-a-component.md.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "nnet/components/fields.h"
#include "nnet/components/window.h"

namespace jebena {

class ConfigLine;
class Initializer;
struct BackwardPass;
struct ForwardPass;
struct Fusion;
struct GradientPass;
struct Pass;

// What every trainable component has.
struct UpdateSettings {
  float learning_rate = 0;
  float learning_rate_factor = 1;  // Applied when a program sets the rate, not in the update.
  float max_change = 0;
  float l2_regularize = 0;
  bool is_gradient = false;  // Switches natural gradient off.
};

// Whether masked rows are left out, or computed from zeros.
enum class MaskState { kActive, kPassthrough };

// What a component is to the plan's fusion of steps.
enum class FusionRole {
  kNone,
  kGemm,
  kRelu,
  kBatchNorm,
  kDropout,  // It multiplies by a mask that is the same for all frames of a sequence.
  kIdentity,
  kLogSoftmax,
};

// What the planner and the trainer need to know of a component.
struct Traits {
  // The output may lie on the input, and the input's derivative on the output's.
  bool in_place = false;
  bool backward_reads_input = false;
  bool backward_reads_output = false;
  bool gradient_reads_output = false;  // It always has the input.
  // Nodes that share it add their gradients one by one, and are preconditioned one by one.
  bool gradient_per_node = false;
  // Its output exists everywhere, and its passes have no input. Its node still names one.
  bool ignores_input = false;
  // If not 0, it works on whole sequences: on all frames at multiples of this that can be
  // computed, within the times of the input. Its output exists at just those.
  int sequence_stride = 0;
  bool ignores_order = false;  // Otherwise its passes have those frames in order of time.
  // It takes its input, and gives the derivative, as tiles. It can add to either result.
  bool takes_tiles = false;
  // Its passes take matrices of bf16.
  bool takes_bfloat16 = false;
  bool gives_bfloat16 = false;  // Or at least the derivative at its input may be that.
  bool prepares_backward = false;
  // Its gradient follows from so many sums over the rows, which the backward pass can take. Then
  // that pass can also write the input's derivative over the input.
  int gradient_sums = 0;
  // Its forward pass is only a copy, times this.
  std::optional<float> copies_forward;
  // The output at x is block x mod K of the input at x / K. The plan does that, without passes.
  bool spreads_over_x = false;
  // It copies its input, and changes only this. The plan does that too.
  std::optional<MaskState> sets_mask_state;
  // Its test mode is dropout's.
  bool is_random = false;
  // Its test mode is batch-norm's, and the trainer lets its statistics decay.
  bool is_batch_norm = false;
  // It computes from its stored statistics, which must not be cleared.
  bool statistics_frozen = false;
  FusionRole fusion = FusionRole::kNone;
};

// What nnet-types and the manual say of a type. A test holds the options to the code.
struct ComponentHelp {
  std::string_view meaning;
  // A word for each: `key=default`, `key!` if it is required, or just `key`. Those of
  // UpdateSettings are left out.
  std::string_view options;
};

class Component {
 public:
  virtual ~Component() = default;

  // As files spell it, such as "AffineComponent".
  [[nodiscard]] virtual std::string_view Type() const = 0;
  [[nodiscard]] virtual ComponentHelp Help() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Component> Clone() const = 0;

  // Empty unless the component is trainable.
  [[nodiscard]] std::optional<UpdateSettings>& update() { return update_; }
  [[nodiscard]] const std::optional<UpdateSettings>& update() const { return update_; }

  [[nodiscard]] bool IsTrained() const { return update_ && update_->learning_rate != 0; }

  // If it is trainable, stores `rate` times its factor.
  virtual void SetLearningRate(float rate);

  // The update settings, then the component's own fields.
  void VisitFields(const std::function<void(const Field&)>& visit);
  // `visit` must only read.
  void VisitFields(const std::function<void(const Field&)>& visit) const;

  // Makes the tensors of a new component, from the options that are not fields.
  virtual void Initialize(ConfigLine& /*config*/, Initializer& /*initializer*/) {}

  // Throws unless the fields, which come from a config or a file, make sense together.
  virtual void Validate() = 0;

  // What its line of nnet-info says beyond its fields.
  [[nodiscard]] virtual std::string Details() const { return ""; }

  // Works out the fields declared as Derived(). `name` is for warnings.
  virtual void PrepareToRun(std::string_view /*name*/) {}

  [[nodiscard]] virtual int InputDim() const = 0;
  [[nodiscard]] virtual int OutputDim() const { return InputDim(); }
  [[nodiscard]] virtual Traits GetTraits() const = 0;

  // The output at t reads the inputs at t plus each of these, side by side.
  [[nodiscard]] virtual std::vector<int> TimeOffsets() const { return {0}; }
  // An offset that is not required has no tile where its input cannot be computed.
  [[nodiscard]] virtual bool RequiresTimeOffset(int /*offset*/) const { return true; }
  // In place of time offsets.
  [[nodiscard]] virtual std::optional<Window> InputWindow() const { return std::nullopt; }

  // If there are any, the plan applies these one after another, and this component has no passes.
  [[nodiscard]] virtual std::vector<const Component*> Members() const { return {}; }

  virtual void Forward(const ForwardPass& pass) const = 0;
  // With Traits::prepares_backward, it comes for each backward pass before any of them begins, so
  // that the Strands of all layers run together. The pass has no views.
  virtual void PrepareBackward(const Pass& /*pass*/) const {}
  // Only runs if something below is trained.
  virtual void Backward(const BackwardPass& pass) const = 0;
  // Only runs if the component itself is.
  virtual void AddGradient(const GradientPass& /*pass*/) const {}

  // In place of a pass that is fused into batch-norm's: all of its work but that on the rows, for
  // which it leaves its part in `fusion`. The pass has no views.
  virtual void ForwardFused(const Pass& /*pass*/, Fusion& /*fusion*/) const {}
  virtual void BackwardFused(const Pass& /*pass*/, Fusion& /*fusion*/) const {}

 protected:
  // From now on it is not trainable, but its files keep the update settings.
  void Freeze();

 private:
  virtual void Fields(const FieldVisitor& field) = 0;

  std::optional<UpdateSettings> update_;
  std::optional<UpdateSettings> frozen_update_;
};

// For Validate().
void RequireDim(std::string_view option, int dim);
void RequireBlockDim(int block_dim, int dim);
// Both must be dims too.
void RequireDivides(std::string_view part_name, int part, std::string_view whole_name, int whole);

// The base of a component whose input has the dim `dim_`.
class WithDim : public Component {
 public:
  void Validate() override { RequireDim("dim", dim_); }
  [[nodiscard]] int InputDim() const final { return dim_; }

 protected:
  int dim_ = 0;
};

// Of one that has both dims as fields. By default the output's must divide the input's.
template <class Base = Component>
class WithTwoDims : public Base {
 public:
  void Validate() override { RequireDivides("output-dim", output_dim_, "input-dim", input_dim_); }
  [[nodiscard]] int InputDim() const final { return input_dim_; }
  [[nodiscard]] int OutputDim() const final { return output_dim_; }

 protected:
  void Fields(const FieldVisitor& field) override {
    field.Required("InputDim", "input-dim", input_dim_);
    field.Required("OutputDim", "output-dim", output_dim_);
  }
  [[nodiscard]] int Ratio() const { return input_dim_ / output_dim_; }

  int input_dim_ = 0;
  int output_dim_ = 0;
};

// Of one that has parameters, and so UpdateSettings.
template <class Base = Component>
class Trainable : public Base {
 public:
  Trainable() { this->update().emplace(); }
};

// Of one that the plan replaces by other steps.
class WithoutPasses : public Component {
  void Forward(const ForwardPass& /*pass*/) const final { JEBENA_CHECK(false); }
  void Backward(const BackwardPass& /*pass*/) const final { JEBENA_CHECK(false); }
};

// Gives `Derived` its Type() and Help(), from its kType and kHelp, and its Clone().
template <class Derived, class Base = Component>
class ComponentOf : public Base {
 public:
  [[nodiscard]] std::string_view Type() const final { return Derived::kType; }
  [[nodiscard]] ComponentHelp Help() const final { return Derived::kHelp; }
  [[nodiscard]] std::unique_ptr<Component> Clone() const final {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
};

using Makers = std::vector<std::unique_ptr<Component> (*)()>;

template <class... Types>
Makers MakersOf() {
  return {[]() -> std::unique_ptr<Component> { return std::make_unique<Types>(); }...};
}

// The types of one file, for the registry. The file specialises this for the first of them.
template <class First>
struct Family {
  static const Makers kMakers;
};

// Sets the field that configs call `option`, if the component has it.
void SetOption(Component& component, std::string_view option, double value);

}  // namespace jebena
