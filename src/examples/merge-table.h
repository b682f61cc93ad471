// Makes a table of minibatches from a table of examples, of any type that has ShapeOf and
// MergeExamples.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/options.h"
#include "examples/length-bucketer.h"
#include "examples/minibatch-queues.h"
#include "io/tally.h"

namespace jebena {

struct MergeOptions {
  void Bind(Options& options);

  std::string sizes;
  bool compress = false;
  bool mixed_lengths = false;
};

// Zeroes the rows that are masked out, and throws an ItemError unless the others are finite.
void PrepareToCompress(std::span<ExampleIo> ios);

// For keys that carry a meaning.
template <class T>
struct KeyHooks {
  // May change an example, before its structure is taken.
  std::function<void(std::string_view, T&)> read = [](std::string_view, T&) {};
  // What to add to the key of a minibatch.
  std::function<std::string(const T&)> suffix = [](const T&) { return ""; };
};

// `ios` is where a T has its matrices.
template <class T>
void MergeTable(std::string_view input, std::string_view output, const MergeOptions& options,
                std::vector<ExampleIo> T::*ios, const KeyHooks<T>& keys = {}) {
  const MinibatchRules rules(options.sizes);
  const Lengths lengths = options.mixed_lengths ? Lengths::kMixed : Lengths::kEqual;
  TableReader<T> reader(input);
  TableWriter<T> writer(output);
  int64_t minibatches = 0;
  const auto write = [&](std::span<T> examples) {
    T merged = MergeExamples(examples);
    for (ExampleIo& io : merged.*ios) {
      if (options.compress) io.values.Compress();
    }
    writer.Write(fmt::format("merged-{}-{}{}", minibatches++, examples.size(), keys.suffix(merged)),
                 merged);
  };

  int64_t count = 0;
  const auto merge_with = [&](auto batcher) {
    ForEachEntry(reader, [&](const std::string& key, T& example) {
      keys.read(key, example);
      // Here, where a fault costs one example and not its whole minibatch.
      if (options.compress) PrepareToCompress(example.*ios);
      ExampleShape shape = ShapeOf(example, lengths);
      batcher.Add(std::move(shape), std::move(example));
      ++count;
    });
    return batcher.Finish();
  };
  const int64_t discarded = options.mixed_lengths ? merge_with(LengthBucketer<T>(rules, write))
                                                  : merge_with(MinibatchQueues<T>(rules, write));
  if (minibatches == 0) {
    throw NothingDoneError("{}: its {} examples fill no minibatch of --minibatch-size={}",
                           reader.name(), count, options.sizes);
  }
  if (discarded > 0) {
    Warn(
        "Discarded {} of {} examples, which fill no minibatch of --minibatch-size={}; "
        "a range such as 1:64 keeps them all",
        discarded, count, options.sizes);
  }
  Log("Merged {} examples into {} minibatches.", count - discarded, minibatches);
  writer.Commit();
}

}  // namespace jebena
