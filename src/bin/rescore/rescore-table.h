// What the two programs that rescore share.
#pragma once

#include <cmath>

#include "decode/rescoring/rescore.h"
#include "io/tally.h"

namespace jebena {

inline constexpr const char* kLmScaleHelp = "Of the model's costs; -1 takes them out";

inline void RescoreTable(std::string_view input, std::string_view output, WordScorer& model,
                         float scale) {
  Require(std::isfinite(scale), "--lm-scale must be finite");
  TransformTable<Lattice>(input, output, [&](const std::string&, const Lattice& lattice) {
    Lattice rescored = Rescored(lattice, model, scale);
    if (rescored.empty()) throw ItemError("the language model accepts no path of the lattice");
    return rescored;
  });
}

}  // namespace jebena
