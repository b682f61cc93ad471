#include <limits>

#include "exchange/onnx/scan.h"
#include "exchange/onnx/stored-fields.h"
#include "exchange/onnx/translate.h"
#include "nnet/components/choice.h"

namespace jebena::exporting {
namespace {

// The rows with a column of ones in front, to count them by, and zeros where they are invalid.
Value WithCountColumn(const Rows& rows) {
  return Rows{Op("Pad", {rows.values, Ints{0, 0, 1, 0, 0, 0}, 1.0F}), rows.valid}.ZeroFilled();
}

// Counts are the same for all sequences.
Value HasAny(const Value& counts) { return Op("Greater", {Slice(counts, 1, 0, 1), 0.0F}); }

// For each time, the number of rows in its window and then their sum. All windows take their frames
// in step, and in the order that nnet-compute does: the variance of a column that hardly varies is
// mostly rounding, and its square root would show any other order.
Value CountAndSum(const Timeline& timeline, const Window& window, const TimeSeries& input, int dim,
                  const TimeRange& times) {
  const Times centres = timeline.RoundedDown({times}, window.period);
  const Value counted = WithCountColumn(input.rows);
  if (window.first == window.last)
    return timeline.Read({input.range, {counted}}, centres).ZeroFilled();

  const Value frames = SizeOf(counted, 0);
  const auto position_of = [&](int offset) {
    return (timeline.List(centres) + (offset - input.range.first)) / window.step;
  };
  const Value first = Op("Max", {position_of(window.first), 0});
  const Value last = Op("Min", {position_of(window.last), frames - 1});
  const Value then_zeros = Op("Pad", {counted, Ints{0, 0, 0, 1, 0, 0}});
  const Value longest = Op("Min", {frames, (window.last - window.first) / window.step + 1});

  Scan scan(timeline.graph(), Scan::Direction::kForward);
  const Value sum = scan.State(timeline.RepeatedAt(Vector(1 + dim), {times}), Type::kFloat);
  const Value position = first + scan.Element(Range(longest), Type::kInt64);
  const Value row = Op("Where", {Op("Greater", {position, last}), frames, position});
  Value total = scan.SetNext(sum, sum + Op("Gather", {then_zeros, row}));
  scan.Finish({total});
  return total;
}

Rows Extraction(const Timeline& timeline, const Component& component, TimeSeries input,
                const TimeRange& times) {
  Value& x = input.rows.values;
  if (StoredFields(component).Get<bool>("IncludeVarinance")) x = ConcatCols({x, x * x});
  const Value sums = CountAndSum(timeline, component.InputWindow().value(), input,
                                 component.OutputDim() - 1, times);
  return {sums, HasAny(ColRange(sums, 0, 1))};
}

// StatisticsPooling has the formula.
Rows Moments(const Timeline& timeline, const Component& component, const TimeSeries& input,
             const TimeRange& times) {
  const StoredFields fields(component);
  const Window window = component.InputWindow().value();
  const Value sums = CountAndSum(timeline, window, input, component.InputDim(), times);
  const Value count = ColRange(sums, 1, 1);
  const int dim = component.InputDim() - 1;
  const Value means = ColRange(sums, 2, dim) / count;

  std::vector<Operand> parts;
  if (const int logs = fields.Get<int>("NumLogCountFeatures"); logs > 0) {
    parts.emplace_back(Op("Log", {count}) * Vector(logs, 1));
  }
  if (fields.Get<bool>("OutputStddevs")) {
    const Value mean = ColRange(means, 0, dim / 2);
    const Value square = ColRange(means, dim / 2, dim / 2);
    const Value variance = Op("Max", {square - mean * mean, fields.Get<float>("VarianceFloor")});
    parts.insert(parts.end(), {mean, Op("Sqrt", {variance})});
  } else {
    parts.emplace_back(means);
  }
  const Value has_any = HasAny(ColRange(sums, 0, 1));
  return {ConcatCols(parts), And(has_any, timeline.HasPhase({times}, window.period, 0))};
}

// op::FramePooling has the modes.
Rows GlobalPooling(const Component& component, const Rows& rows) {
  const StoredFields fields(component);
  const std::string mode = dynamic_cast<const Choice&>(fields.Get<SelfStored>("Mode")).Describe();
  const auto sum = [](const Value& x) { return Op("ReduceSum", {x, Ints{0}}); };
  const auto maximum = [](const Value& x) { return Op("ReduceMax", {x}, {{"axes", Ints{0}}}); };
  const Value ones =
      Slice(ColRange(WithCountColumn({ColRange(rows.values, 0, 1), rows.valid}), 0, 1), 1, 0, 1);
  const Value count = sum(ones);
  Rows pooled{.valid = HasAny(count)};
  if (mode == "mode=max") {
    pooled.values = maximum(rows.MaskedFill(-std::numeric_limits<float>::infinity()));
  } else if (mode == "mode=avg") {
    pooled.values = sum(rows.ZeroFilled()) / count;
  } else if (mode == "mode=sum") {
    pooled.values = sum(rows.ZeroFilled());
  } else if (mode == "mode=pnorm") {
    // In units of the largest value, so that no power overflows.
    const float p = fields.Get<float>("P");
    const Value sizes = Op("Abs", {rows.ZeroFilled()});
    const Value unit = Op("Max", {maximum(sizes), std::numeric_limits<float>::min()});
    pooled.values = unit * Op("Pow", {sum(Op("Pow", {sizes / unit, p})), 1 / p});
  } else {
    const Value position = Op("ArgMax", {Op("Reshape", {ones, Ints{-1}})},
                              {{"select_last_index", mode == "mode=last" ? 1 : 0}});
    pooled.values = Op("Gather", {rows.values, position});
  }
  return pooled;
}

}  // namespace

Rows Pool(const Timeline& timeline, const Component& component, const TimeSeries& input,
          const TimeRange& times) {
  const std::string_view type = component.Type();
  if (type == "StatisticsExtractionComponent") return Extraction(timeline, component, input, times);
  if (type == "StatisticsPoolingComponent") return Moments(timeline, component, input, times);
  Require(type == "GlobalPoolingComponent", "a {} has no translation to ONNX", type);
  return timeline.Read({TimeRange::Point(0), GlobalPooling(component, input.rows)}, {times});
}

}  // namespace jebena::exporting
