// Holds the rows of the nodes that have been translated, and reads descriptors from them.
#pragma once

#include <map>
#include <optional>

#include "exchange/onnx/nodes.h"
#include "exchange/onnx/rows.h"
#include "exchange/onnx/time-range.h"

namespace jebena::exporting {

// The times of a read: all of `range`, or else a `list` of some of them, which may repeat.
struct Times {
  TimeRange range;
  std::optional<Value> list;
};

// Rows at all times of a range.
struct TimeSeries {
  TimeRange range;
  Rows rows;
};

class Timeline {
 public:
  // The two values are scalars. The growth is a multiple of `growth_step`.
  Timeline(const Nodes& nodes, Value batch, Value growth, int growth_step)
      : nodes_(nodes),
        batch_(std::move(batch)),
        growth_(std::move(growth)),
        growth_step_(growth_step) {}

  [[nodiscard]] OnnxGraph& graph() const { return *batch_.graph; }

  void Set(int node, TimeSeries series) { series_[node] = std::move(series); }
  [[nodiscard]] Rows Read(const Descriptor& descriptor, const Times& times) const;
  [[nodiscard]] Rows Read(const TimeSeries& series, const Times& times) const;

  // The times as a vector.
  [[nodiscard]] Value List(const Times& times) const;
  [[nodiscard]] Times RoundedDown(const Times& times, int modulus) const;
  // Whether each time mod `modulus` is `phase`.
  [[nodiscard]] Value HasPhase(const Times& times, int modulus, int phase) const;

  // The same `row` for each sequence, `count` times or at each of `times`.
  [[nodiscard]] Value Repeated(const Vector& row, const Operand& count) const;
  [[nodiscard]] Value RepeatedAt(const Vector& row, const Times& times) const {
    return Repeated(row, SizeOf(List(times), 0));
  }

  [[nodiscard]] Value Constant(const Operand& constant) const;

 private:
  [[nodiscard]] Value Last(const TimeRange& range) const;
  [[nodiscard]] bool IsSlice(const Times& times, const TimeRange& whole) const;
  [[nodiscard]] Times OfOperands(const Descriptor& descriptor, const Times& times) const;
  [[nodiscard]] Rows Switched(const std::vector<Rows>& arms, const Times& times) const;

  const Nodes& nodes_;
  Value batch_;
  Value growth_;
  int growth_step_;
  std::map<int, TimeSeries> series_;
};

}  // namespace jebena::exporting
