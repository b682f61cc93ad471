// An ONNX graph under construction, written as formulas: `Op("Tanh", {a * x + 1.0F})`. Equal
// operators and constants are made once, and those that no output needs are dropped at the end.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "matrix/matrix.h"

namespace jebena::exporting {

class OnnxGraph;
using Ints = std::vector<int64_t>;

enum class Type { kFloat = 1, kInt64 = 7, kBool = 9 };  // ONNX's numbers.

struct Value {
  OnnxGraph* graph = nullptr;
  std::string name;
};

struct Tensor {
  template <class T>
  static Tensor Of(Type type, Ints shape, std::span<const T> values) {
    return {type,
            std::move(shape),
            {reinterpret_cast<const char*>(values.data()), values.size_bytes()}};
  }

  auto operator<=>(const Tensor&) const = default;  // NOLINT(modernize-use-nullptr)

  Type type;
  Ints shape;
  std::string bytes;
};

// A value, or anything that can become a constant.
struct Operand {
  // NOLINTBEGIN(google-explicit-constructor): formulas mix these freely.
  Operand(Value value) : content(std::move(value)) {}
  Operand(Tensor tensor) : content(std::move(tensor)) {}
  Operand(float number) : Operand(Tensor::Of<float>(Type::kFloat, {}, {&number, 1})) {}
  Operand(int64_t number) : Operand(Tensor::Of<int64_t>(Type::kInt64, {}, {&number, 1})) {}
  Operand(int number) : Operand(int64_t{number}) {}
  Operand(const Ints& list)
      : Operand(Tensor::Of<int64_t>(Type::kInt64, {std::ssize(list)}, list)) {}
  Operand(const Vector& list)
      : Operand(Tensor::Of<float>(Type::kFloat, {std::ssize(list)}, list)) {}
  // NOLINTEND(google-explicit-constructor)

  std::variant<Value, Tensor> content;
};

using Attributes = std::map<std::string, std::variant<int64_t, Ints>>;

struct Operator {
  std::string type;
  std::vector<std::string> inputs;
  Attributes attributes;
  std::vector<std::string> outputs;
  std::shared_ptr<const OnnxGraph> body;  // Of a Scan.
};

// An input or an output. An axis has a size or a name, which is empty if nothing is known.
struct ValueInfo {
  std::string name;
  Type type = Type::kFloat;
  std::vector<std::variant<int, std::string>> shape;
};

class OnnxGraph {
 public:
  // A body can read the values of its `parent`.
  explicit OnnxGraph(OnnxGraph* parent = nullptr) : parent_(parent) {}
  OnnxGraph(const OnnxGraph&) = delete;
  OnnxGraph& operator=(const OnnxGraph&) = delete;

  // The names of new values start with this, so that a viewer shows where they come from.
  void SetScope(std::string scope) { Root().scope_ = std::move(scope); }
  Value NewValue(std::string_view kind);

  Value Constant(const Tensor& tensor);
  Value Apply(Operator wanted);
  void Append(Operator complete) { operators_.push_back(std::move(complete)); }

  Value AddInput(ValueInfo info);
  void AddOutput(ValueInfo info, const Value& value);

  // Adds to `names` all that their values are computed from.
  void AddSources(std::set<std::string>& names) const;
  // Drops what the outputs do not need.
  void Prune();

  [[nodiscard]] bool IsBody() const { return parent_ != nullptr; }
  [[nodiscard]] const std::vector<ValueInfo>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<ValueInfo>& outputs() const { return outputs_; }
  [[nodiscard]] const std::vector<Operator>& operators() const { return operators_; }
  [[nodiscard]] const std::map<Tensor, std::string>& constants() const { return constants_; }

 private:
  OnnxGraph& Root() { return parent_ != nullptr ? *parent_ : *this; }

  OnnxGraph* parent_;
  std::string scope_;
  int values_ = 0;
  std::vector<ValueInfo> inputs_;
  std::vector<ValueInfo> outputs_;
  std::vector<Operator> operators_;
  std::map<Tensor, std::string> constants_;
  std::map<std::tuple<std::string, std::vector<std::string>, Attributes>, std::string> results_;
};

// The operator goes into a body if one of its operands is there. At least one is a Value.
Value Op(std::string type, const std::vector<Operand>& operands, Attributes attributes = {});

inline Value operator+(const Operand& a, const Operand& b) { return Op("Add", {a, b}); }
inline Value operator-(const Operand& a, const Operand& b) { return Op("Sub", {a, b}); }
inline Value operator*(const Operand& a, const Operand& b) { return Op("Mul", {a, b}); }
inline Value operator/(const Operand& a, const Operand& b) { return Op("Div", {a, b}); }

// As Python's x[begin:end:step] on one axis.
inline constexpr int64_t kToTheEnd = INT64_MAX;
Value Slice(const Value& x, int axis, int64_t begin, int64_t end, int64_t step = 1);
Value Concat(const std::vector<Operand>& parts, int axis);
// A scalar.
Value SizeOf(const Value& x, int axis);

// From 0 up to a scalar.
inline Value Range(const Value& end) { return Op("Range", {0, end, 1}); }

inline Value ToFloat(const Value& x) {
  return Op("Cast", {x}, {{"to", static_cast<int>(Type::kFloat)}});
}
inline Value Transpose(const Value& x, Ints order) {
  return Op("Transpose", {x}, {{"perm", std::move(order)}});
}
inline Value Unsqueeze(const Value& x, const Ints& axes) { return Op("Unsqueeze", {x, axes}); }

// The axes stay, with size 1.
inline Value Mean(const Value& x, Ints axes) {
  return Op("ReduceMean", {x}, {{"axes", std::move(axes)}});
}

// These three act on the last axis. A sum keeps it, with size 1.
inline Value ColRange(const Value& x, int first, int count) {
  return Slice(x, -1, first, first + count);
}
inline Value ConcatCols(const std::vector<Operand>& parts) { return Concat(parts, -1); }
inline Value RowSums(const Value& x) { return Op("ReduceSum", {x, Ints{-1}}); }

// Rows are (time, batch, dim). These split the dim into (blocks, block), and join it again.
inline Value SplitBlocks(const Value& x, int blocks, int block) {
  return Op("Reshape", {x, Ints{0, 0, blocks, block}});
}
inline Value MergeBlocks(const Value& x, int dim) { return Op("Reshape", {x, Ints{0, 0, dim}}); }

// Each row of x times the transpose of `weights`.
Value MatMul(const Value& x, const Matrix& weights);

using Metadata = std::map<std::string, std::string>;

// The contents of a .onnx file.
std::string OnnxBytes(const OnnxGraph& graph, const Metadata& metadata);

}  // namespace jebena::exporting
