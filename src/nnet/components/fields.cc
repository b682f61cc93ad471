#include "nnet/components/fields.h"

#include <type_traits>

namespace jebena {

std::optional<double> ScalarOf(const Field& field) {
  return std::visit(
      []<class T>(const T* value) -> std::optional<double> {
        if constexpr (std::is_arithmetic_v<T>) return *value;
        return std::nullopt;
      },
      field.value);
}

void SetScalar(const Field& field, double value) {
  std::visit(
      [value]<class T>(T* variable) {
        if constexpr (std::is_arithmetic_v<T>) *variable = static_cast<T>(value);
      },
      field.value);
}

}  // namespace jebena
