// A component declares its fields once, in file order. Its config options, its text and binary
// forms, its nnet-info line and its lists of tensors all follow from that declaration.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "matrix/matrix.h"

namespace jebena {

// When a field is written. On reading, any field with a default may be absent.
enum class Stored {
  kAlways,
  kUnlessDefault,
  kAsFlag,  // The token alone, when true.
  kNever,   // Only older files have it.
};

struct Field {
  enum class Role {
    kSetting,
    kParameter,
    kConstant,  // A tensor that is never trained.
    // Statistics. Files hold these averages; training and model averaging work on the sums.
    kCount,
    kMean,
    kRootMeanSquare,
    kVariance,
  };
  using Value = std::variant<int*, float*, double*, bool*, std::vector<int>*, Vector*, Matrix*>;

  std::string_view token;   // Without its brackets. Empty if the value follows the previous one.
  std::string_view option;  // Its key in a config, if it has one.
  Value value;
  std::optional<double> fallback;
  Stored stored = Stored::kAlways;
  Role role = Role::kSetting;

  // For averages.
  int dim = 0;
  const double* count = nullptr;
  const Vector* mean = nullptr;
};

class FieldVisitor {
 public:
  explicit FieldVisitor(std::function<void(const Field&)> visit) : visit_(std::move(visit)) {}

  template <class T>
  void Required(std::string_view token, std::string_view option, T& value) const {
    visit_({token, option, &value});
  }

  // Fields are visited in order, so `fallback` may be an earlier field.
  template <class T>
  void Setting(std::string_view token, std::string_view option, T& value, double fallback,
               Stored stored = Stored::kAlways) const {
    visit_({token, option, &value, fallback, stored});
  }

  // Read if it is there, and otherwise left alone.
  template <class T>
  void Obsolete(std::string_view token, T& value, std::string_view option = "") const {
    visit_({token, option, &value, {}, Stored::kNever});
  }

  template <class Tensor>
  void Parameter(std::string_view token, Tensor& value) const {
    visit_({.token = token, .value = &value, .role = Field::Role::kParameter});
  }

  template <class Tensor>
  void Constant(std::string_view token, Tensor& value) const {
    visit_({.token = token, .value = &value, .role = Field::Role::kConstant});
  }

  // A constant that Component::PrepareToRun() works out.
  void Derived(Vector& value) const {
    visit_({.value = &value, .stored = Stored::kNever, .role = Field::Role::kConstant});
  }

  void Count(std::string_view token, double& value) const {
    visit_({.token = token, .value = &value, .fallback = 0, .role = Field::Role::kCount});
  }

  // An average has `dim` elements, or none before anything was gathered.
  void Mean(std::string_view token, Vector& value, int dim, const double& count) const {
    visit_({token, "", &value, 0, Stored::kAlways, Field::Role::kMean, dim, &count});
  }
  void RootMeanSquare(std::string_view token, Vector& value, int dim, const double& count) const {
    visit_({token, "", &value, 0, Stored::kAlways, Field::Role::kRootMeanSquare, dim, &count});
  }
  // Declared after its mean.
  void Variance(std::string_view token, Vector& value, int dim, const double& count,
                const Vector& mean) const {
    visit_({token, "", &value, 0, Stored::kAlways, Field::Role::kVariance, dim, &count, &mean});
  }

 private:
  std::function<void(const Field&)> visit_;
};

// The value of a field that is a number or a bool.
std::optional<double> ScalarOf(const Field& field);
// Leaves any other kind of field alone.
void SetScalar(const Field& field, double value);

}  // namespace jebena
