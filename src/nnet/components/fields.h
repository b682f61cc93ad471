// A component declares its fields once, in file order. Its config options, its text and binary
// forms, its nnet-info line and its lists of tensors all follow from that declaration.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "matrix/matrix.h"

namespace jebena {

class Reader;
class Writer;

using IntPairs = std::vector<std::array<int, 2>>;

// A value with a stored form of its own.
class SelfStored {
 public:
  virtual ~SelfStored() = default;
  virtual void Read(Reader& reader) = 0;
  virtual void Write(Writer& writer) const = 0;
};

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
    // Statistics. Training and model averaging work on sums, whatever files hold.
    kCount,
    kTally,  // A count that can be cleared, but is not scaled or averaged.
    kSum,
    kMean,
    kRootMeanSquare,
    kVariance,
  };
  using Value = std::variant<int*, float*, double*, bool*, std::vector<int>*, IntPairs*, Vector*,
                             Matrix*, DoubleVector*, DoubleMatrix*, SelfStored*, std::monostate*>;

  std::string_view token;   // Without its brackets. Empty if the value follows the previous one.
  std::string_view option;  // Its key in a config, if any. Initialize() parses that of IntPairs.
  Value value;
  std::optional<double> fallback;
  Stored stored = Stored::kAlways;
  Role role = Role::kSetting;

  // For sums and averages.
  int dim = 0;
  const double* count = nullptr;
  const Vector* mean = nullptr;
  int rows = 1;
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

  // A token that is always there, and has no value.
  void Marker(std::string_view token) const {
    visit_({.token = token, .value = static_cast<std::monostate*>(nullptr)});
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

  // On a device every statistic is one row of sums. A count is a double, or an int that is
  // truncated to a whole number.
  template <class Number>
  void Count(std::string_view token, Number& value) const {
    visit_({.token = token, .value = &value, .fallback = 0, .role = Field::Role::kCount});
  }
  void Tally(std::string_view token, int& value) const {
    visit_({.token = token, .value = &value, .fallback = 0, .role = Field::Role::kTally});
  }

  // Sums and averages have the given shape, or are empty before anything was gathered.
  void Sums(std::string_view token, DoubleVector& value, int dim, const double& count) const {
    visit_({token, "", &value, 0, Stored::kAlways, Field::Role::kSum, dim, &count});
  }
  void Sums(std::string_view token, DoubleMatrix& value, int rows, int cols,
            const double& count) const {
    visit_({token, "", &value, 0, Stored::kAlways, Field::Role::kSum, cols, &count, nullptr, rows});
  }
  void Mean(std::string_view token, Matrix& value, int rows, int cols, const double& count) const {
    visit_(
        {token, "", &value, 0, Stored::kAlways, Field::Role::kMean, cols, &count, nullptr, rows});
  }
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

// Calls `visit(values, rows, cols)`, with a span of floats or doubles, if the field is a vector or
// a matrix.
template <class Visit>
void VisitTensor(const Field& field, const Visit& visit) {
  std::visit(
      [&]<class T>(T* value) {
        if constexpr (std::is_same_v<T, Vector> || std::is_same_v<T, DoubleVector>) {
          visit(std::span(*value), 1, static_cast<int>(value->size()));
        } else if constexpr (std::is_same_v<T, Matrix> || std::is_same_v<T, DoubleMatrix>) {
          visit(value->values(), value->rows(), value->cols());
        }
      },
      field.value);
}

}  // namespace jebena
