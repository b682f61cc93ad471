// Copies examples to several tables, round-robin or at random, with some of them left out or
// repeated. They may be of any type that has ScaleOutput and RenameOutput.
#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/options.h"
#include "base/random.h"
#include "examples/frame-selection.h"
#include "io/table-lookup.h"
#include "io/tally.h"

namespace jebena {

struct CopyOptions {
  void Bind(Options& options) {
    selection.Bind(options);
    options.Bind("random", at_random, "Choose each example's output at random, not in turn");
    options.Bind("keep-proportion", copies, "Copies of each example, on average");
    options.Bind("weights", weights, "Table of a factor for each example's 'output'");
    options.Bind("outputs", names, "Table of a new name for each example's 'output'");
    options.Bind("srand", seed, "Seed for the random choices");
  }

  SelectionOptions selection;
  bool at_random = false;
  float copies = 1;
  std::string weights;
  std::string names;
  int seed = 0;
};

// `select_frames` applies `options.selection` to each copy, and says whether it has the frame.
template <class T>
void CopyExamples(std::string_view input, const std::vector<std::string>& outputs,
                  const CopyOptions& options, const std::function<bool(T&)>& select_frames) {
  constexpr float kMaxCopies = 1e9;
  TableReader<T> reader(input);
  Require(options.copies >= 0 && options.copies <= kMaxCopies,
          "--keep-proportion must be from 0 to {}, not {}", kMaxCopies, options.copies);
  std::optional<TableLookup<float>> weights;
  std::optional<TableLookup<std::string>> names;
  if (!options.weights.empty()) weights.emplace(options.weights);
  if (!options.names.empty()) names.emplace(options.names);
  std::deque<TableWriter<T>> writers(outputs.begin(), outputs.end());
  Random random(options.seed);
  int64_t written = 0;
  int64_t dropped = 0;
  const auto write_copy = [&](const std::string& key, T example) {
    if (weights) {
      const float weight = weights->At(key);
      Require(std::isfinite(weight), "{}: the weight is {}", weights->name(), weight);
      ScaleOutput(example, weight);
    }
    if (!select_frames(example)) {
      ++dropped;
      return;
    }
    if (names) RenameOutput(example, names->At(key));
    const int64_t tables = std::ssize(writers);
    writers[options.at_random ? random.Below(tables) : written % tables].Write(key, example);
    ++written;
  };

  ForEachEntry(reader, [&](const std::string& key, T& example) {
    const float whole = std::floor(options.copies);
    const int copies = static_cast<int>(whole) + (random.Chance(options.copies - whole) ? 1 : 0);
    for (int copy = 1; copy < copies; ++copy) write_copy(key, example);
    if (copies > 0) write_copy(key, std::move(example));
  });
  if (weights) weights->Close();
  if (names) names->Close();
  if (dropped > 0)
    Warn("Dropped {} examples that have no output at --frame={}", dropped, options.selection.frame);
  if (written == 0) throw NothingDoneError("{}: no example is left to write", reader.name());
  Log("Wrote {} examples.", written);
  for (TableWriter<T>& writer : writers) writer.Close();
  for (TableWriter<T>& writer : writers) writer.Commit();
}

}  // namespace jebena
