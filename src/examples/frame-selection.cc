#include "examples/frame-selection.h"

#include <algorithm>
#include <cstdlib>

#include "base/integers.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "examples/example-mask.h"

namespace jebena {
namespace {

// Both ends are included.
struct TimeSpan {
  int64_t first;
  int64_t last;
};

TimeSpan TimesOf(std::span<const Index> indexes, std::string_view name) {
  Require(!indexes.empty(), "\"{}\" has no rows", name);
  const auto [first, last] = std::ranges::minmax_element(indexes, {}, &Index::t);
  return {first->t, last->t};
}

void KeepTimes(ExampleIo& io, TimeSpan times) {
  std::vector<int> rows;
  for (int row = 0; row < Size(io.indexes); ++row) {
    if (io.indexes[row].t >= times.first && io.indexes[row].t <= times.last) rows.push_back(row);
  }
  if (rows.size() == io.indexes.size()) return;
  for (int i = 0; i < Size(rows); ++i) io.indexes[i] = io.indexes[rows[i]];
  io.indexes.resize(rows.size());
  // First, or a few compressed rows would be encoded anew and lose more.
  io.values.Decompress();
  io.values = io.values.SelectRows(rows);
}

// In the io `name`, and in its mask.
void KeepTimes(std::span<ExampleIo> ios, std::string_view name, TimeSpan times) {
  for (ExampleIo& io : ios) {
    if (io.name == name || io.name == MaskName(name)) KeepTimes(io, times);
  }
}

}  // namespace

void SelectionOptions::Bind(Options& options) {
  options.Bind("left-context", left_context,
               "If not negative, the input frames to keep before the output");
  options.Bind("right-context", right_context, "If not negative, those to keep after it");
  options.Bind("frame-shift", shift, "Add this to the times, except those of i-vectors");
}

FrameSelector::FrameSelector(const SelectionOptions& options)
    : options_(options), fixed_frame_(TryParse<int>(options.frame)) {
  Require(fixed_frame_ || options.frame.empty() || options.frame == "random",
          "--frame: expected an integer or random, found {}", Quote(options.frame));
}

bool FrameSelector::Apply(Example& example, Random& random) {
  if (!options_.frame.empty()) {
    const ExampleIo& output = NamedIo(example.ios, "output");
    if (output.indexes.empty()) return false;
    const int time =
        fixed_frame_ ? *fixed_frame_ : output.indexes[random.Below(Size(output.indexes))].t;
    KeepTimes(example.ios, "output", {time, time});
    if (output.indexes.empty()) return false;
  }
  if (options_.trims()) TrimContext(example.ios, NamedIo(example.ios, "output").indexes);
  if (options_.shift != 0) ShiftTimes(example.ios, options_.shift);
  return true;
}

void FrameSelector::TrimContext(std::span<ExampleIo> ios, std::span<const Index> outputs) {
  const TimeSpan given = TimesOf(NamedIo(ios, "input").indexes, "input");
  const TimeSpan scored = TimesOf(outputs, "output");
  TimeSpan wanted = given;
  if (options_.left_context >= 0) wanted.first = scored.first - options_.left_context;
  if (options_.right_context >= 0) wanted.last = scored.last + options_.right_context;
  // Only a warning, since the first and last chunk of an utterance may have less on purpose.
  if ((wanted.first < given.first || wanted.last > given.last) && !warned_of_context_) {
    Warn("An example has less context than is asked for: {} frames on the left and {} on the right",
         scored.first - given.first, given.last - scored.last);
    warned_of_context_ = true;
  }
  KeepTimes(ios, "input", wanted);
}

void ShiftTimes(std::span<Index> indexes, int64_t shift) {
  for (Index& index : indexes) {
    Require(std::abs(index.t + shift) <= kMaxTime,
            "a shift of {} takes the time {} beyond the limit of {}", shift, index.t, kMaxTime);
    index.t += static_cast<int>(shift);
  }
}

void ShiftTimes(std::span<ExampleIo> ios, int shift) {
  for (ExampleIo& io : ios) {
    if (io.name != "ivector" && io.name != MaskName("ivector")) ShiftTimes(io.indexes, shift);
  }
}

}  // namespace jebena
