// One component on the CPU, without a network, for what finite differences cannot see.
#pragma once

#include "base/integers.h"
#include "nnet/components/component-io.h"
#include "nnet/components/gradient-pass.h"
#include "support/devices.h"
#include "support/matrices.h"

namespace jebena {

// `line` is a config's, from the type on.
inline std::unique_ptr<Component> Configured(std::string_view line) {
  ConfigLine config(fmt::format("component type={}", line));
  Initializer initializer(1);
  return ConfigureComponent(config, initializer);
}

class LoneComponent {
 public:
  // Row i * sequences + n belongs to sequence n at times[i].
  LoneComponent(std::string_view line, const std::vector<int>& times, int sequences)
      : LoneComponent(Configured(line), times, sequences) {}
  LoneComponent(std::unique_ptr<Component> component, const std::vector<int>& times, int sequences)
      : component_(Prepared(std::move(component))), sequences_(sequences) {
    for (const int t : times) slots_.push_back({.t = t});
  }

  Matrix Forward(const Matrix& x, uint64_t seed = 0) {
    seed_ = seed;
    in_.view = x_.Assign(x);
    y_.Resize(x.rows(), component_->OutputDim());
    component_->Forward({MakePass()});
    return Download(backend_, y_.view());
  }

  // These two follow Forward().
  Matrix Backward(const Matrix& y_deriv) {
    const CuTile x_deriv{x_deriv_.Resize(in_.view.rows(), in_.view.cols())};
    component_->Backward({MakePass(), {&x_deriv, 1}, y_deriv_.Assign(y_deriv)});
    return Download(backend_, x_deriv.view);
  }

  // Returns the plain gradient so far of the first tensor.
  Matrix AddGradient(const Matrix& y_deriv) {
    const int rows = y_deriv.rows();
    const GradientCall call{rows, {rows}, {&in_, 1}, y_.view(), y_deriv_.Assign(y_deriv)};
    component_->AddGradient({backend_, model_, gradient_, {&call, 1}, seed_, nullptr});
    return Download(backend_, gradient_.parameters().Segment(0).front());
  }

  // Sums, by their place among the fields.
  [[nodiscard]] const CuSubMatrix& Stored(int i) const { return model_.statistics().Segment(0)[i]; }
  [[nodiscard]] float Count(int i) const { return Download(backend_, Stored(i))(0, 0); }
  [[nodiscard]] Matrix Gathered(int i) const {
    return Download(backend_, gradient_.statistics().Segment(0)[i]);
  }

 private:
  static std::unique_ptr<Component> Prepared(std::unique_ptr<Component> component) {
    component->PrepareToRun("lone");
    return component;
  }

  Pass MakePass() {
    return {.backend = backend_,
            .model = model_,
            .slots = slots_,
            .sequences = sequences_,
            .valid = {in_.view.rows()},
            .seed = seed_,
            .memo = memo_,
            .in_tiles = {&in_, 1},
            .out = y_.view()};
  }

  Backend& backend_ = *SharedBackend("cpu");
  std::unique_ptr<Component> component_;
  DeviceTensors model_{backend_, std::array{component_.get()}, DeviceTensors::Contents::kValues};
  DeviceTensors gradient_{backend_, std::array{component_.get()},
                          DeviceTensors::Contents::kZeroGradient};
  std::vector<Slot> slots_;
  int sequences_;
  uint64_t seed_ = 0;
  CuMatrix x_{backend_};
  CuMatrix y_{backend_};
  CuMatrix x_deriv_{backend_};
  CuMatrix y_deriv_{backend_};
  CuMatrix memo_{backend_};
  CuTile in_;
};

inline Matrix Filled(int rows, int cols, float value) {
  return {rows, cols, Vector(size_t{1} * rows * cols, value)};
}

}  // namespace jebena
