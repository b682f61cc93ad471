// A component's settings and tensors, by the tokens that model files give them.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "nnet/components/component.h"

namespace jebena::exporting {

class StoredFields {
 public:
  // The component has been prepared to run.
  explicit StoredFields(const Component& component) {
    component.VisitFields([this](const Field& field) {
      if (field.stored != Stored::kNever) {
        values_[field.token] = field.value;
      } else if (field.role == Field::Role::kConstant) {
        derived_.push_back(std::get<Vector*>(field.value));
      }
    });
  }

  [[nodiscard]] bool Has(std::string_view token) const { return values_.contains(token); }

  template <class T>
  [[nodiscard]] const T& Get(std::string_view token) const {
    return *std::get<T*>(values_.at(token));
  }

  // What it has worked out from those, in the order of its fields.
  [[nodiscard]] const Vector& Derived(int number) const { return *derived_.at(number); }

 private:
  std::map<std::string_view, Field::Value> values_;
  std::vector<const Vector*> derived_;
};

}  // namespace jebena::exporting
