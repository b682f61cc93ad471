// A random sample of a table of examples of any type, in one pass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/options.h"
#include "base/random.h"
#include "io/tally.h"

namespace jebena {

struct SubsetOptions {
  void Bind(Options& options) {
    options.Bind("n", size, "Examples to keep, if there are that many");
    options.Bind("randomize-order", randomize_order,
                 "Write them in a random order, not that of the input");
    options.Bind("srand", seed, "Seed for the choice");
  }

  int size = 1000;
  bool randomize_order = true;
  int seed = 0;
};

// Reservoir sampling: every subset is equally likely, and only the subset is held in memory.
template <class T>
void SubsetTable(std::string_view input, std::string_view output, const SubsetOptions& options) {
  struct Kept {
    int64_t position;
    TableEntry<T> entry;
  };
  Require(options.size >= 0, "--n cannot be negative, found {}", options.size);
  TableReader<T> reader(input);
  TableWriter<T> writer(output);
  Random random(options.seed);
  std::vector<Kept> subset;
  int64_t seen = 0;
  ForEachEntry(reader, [&](const std::string& key, T& example) {
    Kept candidate{seen++, {key, std::move(example)}};
    if (seen <= options.size) {
      subset.push_back(std::move(candidate));
    } else if (const int64_t slot = random.Below(seen); slot < options.size) {
      subset[slot] = std::move(candidate);
    }
  });
  if (options.randomize_order) {
    random.Shuffle(subset);
  } else {
    std::ranges::sort(subset, {}, &Kept::position);
  }
  for (const Kept& kept : subset) writer.Write(kept.entry.key, kept.entry.value);
  writer.Commit();
}

}  // namespace jebena
