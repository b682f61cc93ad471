// The names and the operands of the functions in functors.inc.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>

#include "cudamatrix/cu-sub-matrix.h"

namespace jebena {

enum class Functor {
#define FUNCTOR(name, arity, parameters, body) k##name,
#include "cudamatrix/ops/functors.inc"
};

struct FunctorInfo {
  std::string_view name;
  int arity;
  bool is_summand;
};

inline constexpr std::array kFunctors = {
#define FUNCTOR(name, arity, parameters, body) FunctorInfo{#name, arity, false},
#define SUMMAND(name, arity, parameters, body) FunctorInfo{#name, arity, true},
#include "cudamatrix/ops/functors.inc"
};

constexpr const FunctorInfo& InfoOf(Functor functor) {
  return kFunctors[static_cast<size_t>(functor)];
}

// A constant, or a matrix that is broadcast: it repeats down and across to cover the result.
struct Operand {
  // NOLINTBEGIN(google-explicit-constructor)
  Operand(float value = 0) : constant(value) {}
  Operand(const CuSubMatrix& matrix) : view(matrix), is_constant(false) {}
  // NOLINTEND(google-explicit-constructor)

  CuSubMatrix view;
  float constant = 0;
  bool is_constant = true;
};

// For an optional matrix.
inline Operand OrConstant(const CuSubMatrix& matrix, float value) {
  return matrix.empty() ? Operand(value) : Operand(matrix);
}

class Operands {
 public:
  // The GPU kernels have so many parameters.
  static constexpr int kMost = 7;
  static constexpr int kMostSummed = 4;

  Operands() = default;
  Operands(std::initializer_list<Operand> operands) {
    for (const Operand& operand : operands) Append(operand);
  }
  void Append(const Operand& operand) { operands_.at(size_++) = operand; }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const Operand* begin() const { return operands_.data(); }
  [[nodiscard]] const Operand* end() const { return begin() + size_; }
  // Beyond the size, the constant 0.
  const Operand& operator[](int i) const { return operands_[i]; }

 private:
  std::array<Operand, kMost> operands_;
  int size_ = 0;
};

static_assert(std::ranges::all_of(kFunctors, [](const FunctorInfo& info) {
  return info.arity <= (info.is_summand ? Operands::kMostSummed : Operands::kMost);
}));

}  // namespace jebena
