// Makes examples of listed ranges of frames, each with one label at t = 0, as x-vectors need.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/options.h"

namespace jebena {

struct RangeOptions {
  void Bind(Options& options);

  int classes = -1;
  bool compress = true;
};

// A line of the file `ranges` is `utterance output unused start frames label`, where `output`
// counts `outputs` from 0.
void MakeRangeExamples(std::string_view ranges, std::string_view features,
                       std::span<const std::string> outputs, const RangeOptions& options);

}  // namespace jebena
