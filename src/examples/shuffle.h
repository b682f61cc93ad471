// A random order of a table of examples of any type, in one pass.
#pragma once

#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/options.h"
#include "base/random.h"
#include "io/tally.h"

namespace jebena {

struct ShuffleOptions {
  void Bind(Options& options) {
    options.Bind("buffer-size", buffer_size,
                 "Examples to hold in memory and mix; 0 holds them all");
    options.Bind("srand", seed, "Seed for the order");
  }

  int buffer_size = 0;
  int seed = 0;
};

// Holds at most `buffer_size` examples, or all if that is 0. Once the buffer is full, each new
// example takes the place of a random one, which is written.
template <class T>
void ShuffleTable(std::string_view input, std::string_view output, const ShuffleOptions& options) {
  const int buffer_size = options.buffer_size;
  Random random(options.seed);
  Require(buffer_size >= 0, "--buffer-size cannot be negative, found {}", buffer_size);
  TableReader<T> reader(input);
  TableWriter<T> writer(output);
  std::vector<TableEntry<T>> buffer;
  ForEachEntry(reader, [&](const std::string& key, T& example) {
    if (buffer_size == 0 || std::ssize(buffer) < buffer_size) {
      buffer.push_back({key, std::move(example)});
      return;
    }
    TableEntry<T>& slot = buffer[random.Below(buffer_size)];
    writer.Write(slot.key, slot.value);
    slot = {key, std::move(example)};
  });
  random.Shuffle(buffer);
  for (const TableEntry<T>& entry : buffer) writer.Write(entry.key, entry.value);
  writer.Commit();
}

}  // namespace jebena
