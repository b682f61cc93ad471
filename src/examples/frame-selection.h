// Changes which frames an example has: keeps one output frame, trims the context, shifts the times.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/options.h"
#include "base/random.h"
#include "examples/example.h"

namespace jebena {

struct SelectionOptions {
  // All but the frame, which chain examples cannot select.
  void Bind(Options& options);

  [[nodiscard]] bool trims() const { return left_context >= 0 || right_context >= 0; }

  std::string frame;  // A time, "random", or nothing for all frames.
  int left_context = -1;
  int right_context = -1;
  int shift = 0;
};

class FrameSelector {
 public:
  // Throws if the options make no sense.
  explicit FrameSelector(const SelectionOptions& options);

  // False if the example lacks the frame. A matrix that loses rows is no longer compressed.
  bool Apply(Example& example, Random& random);

  // One step of that: trims `input` to the context of the options, around the times of `outputs`.
  void TrimContext(std::span<ExampleIo> ios, std::span<const Index> outputs);

 private:
  SelectionOptions options_;
  std::optional<int> fixed_frame_;
  bool warned_of_context_ = false;
};

// Adds `shift` to t; of ios, in all but `ivector`.
void ShiftTimes(std::span<Index> indexes, int64_t shift);
void ShiftTimes(std::span<ExampleIo> ios, int shift);

}  // namespace jebena
