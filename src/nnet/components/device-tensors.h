// The tensors of some components on a device: their values, or a gradient of their parameters.
// Statistics are held as sums, and a count is a 1 x 1 matrix.
#pragma once

#include <unordered_map>
#include <vector>

#include "cudamatrix/cu-matrix.h"
#include "nnet/components/component.h"

namespace jebena {

class DeviceTensors {
 public:
  struct OfComponent {
    std::vector<CuSubMatrix> parameters;
    std::vector<CuSubMatrix> statistics;
  };

  explicit DeviceTensors(Backend& backend) : backend_(backend) {}

  // These add the next component, which must stay where it is.
  void AppendValues(Component& component);
  void AppendZeros(Component& component);

  // The counterpart of one of a component's fields.
  template <class T>
  [[nodiscard]] const CuSubMatrix& Of(const T& field) const {
    return by_member_.at(&field).view();
  }

  [[nodiscard]] const OfComponent& operator[](int component) const { return lists_[component]; }

  // See Backend::Freeze().
  void FreezeAllButStatistics() const;

  // Copies the values of the component number `index` back into it.
  void DownloadParameters(int index, Component& component) const;
  void DownloadStatistics(int index, Component& component) const;

 private:
  CuSubMatrix Allocate(const void* member, int rows, int cols);

  Backend& backend_;
  std::unordered_map<const void*, CuMatrix> by_member_;
  std::vector<OfComponent> lists_;
  std::vector<CuSubMatrix> values_;  // Parameters and constants.
};

}  // namespace jebena
