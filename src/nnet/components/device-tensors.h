// The tensors of some components on a device: their values, or a gradient of them. Parameters,
// statistics and constants each lie in one flat buffer, with a segment per component, and a
// gradient has the layout of the values. Statistics are held as sums, and a count is a 1 x 1
// matrix.
#pragma once

#include <span>
#include <unordered_map>

#include "cudamatrix/flat-buffer.h"
#include "nnet/components/component.h"

namespace jebena {

class DeviceTensors {
 public:
  enum class Contents { kValues, kZeroGradient };

  // The components must stay where they are.
  DeviceTensors(Backend& backend, std::span<Component* const> components, Contents contents);

  // The counterpart of one of a component's fields.
  template <class T>
  [[nodiscard]] const CuSubMatrix& Of(const T& field) const {
    return by_member_.at(&field);
  }

  [[nodiscard]] const FlatBuffer& parameters() const { return parameters_; }
  [[nodiscard]] const FlatBuffer& statistics() const { return statistics_; }

  // See Backend::Freeze().
  void FreezeAllButStatistics() const;

  // Copies the values of the component number `index` back into it.
  void CopyBack(int index, Component& component) const;

 private:
  // kSum stands for all statistics.
  FlatBuffer LayOut(std::span<Component* const> components, Contents contents, Field::Role role);

  Backend& backend_;
  std::unordered_map<const void*, CuSubMatrix> by_member_;  // Before the buffers, which fill it.
  FlatBuffer parameters_;
  FlatBuffer statistics_;
  FlatBuffer constants_;
};

}  // namespace jebena
