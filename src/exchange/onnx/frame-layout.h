// The input and output frames of an exported network: context, padding and subsampling.
#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "exchange/onnx/export-onnx.h"
#include "exchange/onnx/onnx-graph.h"
#include "exchange/onnx/time-range.h"
#include "nnet/plan/context.h"

namespace jebena::exporting {

class FrameLayout {
 public:
  // Throws unless the output nodes can be computed from what the options supply.
  FrameLayout(Network& network, const std::vector<std::string>& outputs,
              const ExportOptions& options);

  // The most that any output needs, without extra context.
  [[nodiscard]] const Context& context() const { return context_; }
  // The distance between output frames.
  [[nodiscard]] int step() const { return step_; }
  [[nodiscard]] int growth_step() const { return growth_step_; }

  // For an output that cannot be computed. Global pooling of no frames has zeros above it.
  [[nodiscard]] float fill_value() const { return pools_sequences_ ? 0 : std::nanf(""); }

  [[nodiscard]] const TimeRange& input_times() const { return input_times_; }
  // The point 0 for a result of the whole utterance.
  [[nodiscard]] const TimeRange& TimesOf(const std::string& output) const {
    return output_times_.at(output);
  }

  // `frames` is the length of the input. The second gives its row for each of the input's `times`.
  [[nodiscard]] Value Growth(const Value& frames) const;
  [[nodiscard]] Value InputRows(const Value& frames, const Value& times) const;

 private:
  void RequireComputable(const Network& network, const std::string& output) const;

  ExportOptions options_;
  bool pools_sequences_;
  Context context_;
  int step_ = 1;
  int growth_step_ = 1;
  TimeRange input_times_;
  std::map<std::string, TimeRange> output_times_;
};

}  // namespace jebena::exporting
