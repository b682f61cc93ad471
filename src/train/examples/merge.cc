#include "train/examples/merge.h"

#include <algorithm>
#include <array>
#include <type_traits>

#include "base/integers.h"
#include "base/limits.h"

namespace jebena {
namespace {

template <class T>
void AppendBytes(std::string& bytes, std::span<const T> values) {
  static_assert(std::has_unique_object_representations_v<T>);
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

// More than 1 if the example is a minibatch already.
int SequenceCount(const Example& example) {
  int largest = 0;
  for (const ExampleIo& io : example.ios) {
    for (const Index& index : io.indexes) largest = std::max(largest, index.n);
  }
  return largest + 1;
}

ExampleIo MergeIo(std::span<const Example> examples, size_t position, int sequences) {
  const ExampleIo& first = examples.front().ios[position];
  ExampleIo merged{.name = first.name};
  merged.indexes.reserve(first.indexes.size() * examples.size());
  std::vector<const GeneralMatrix*> parts;
  for (const Example& example : examples) {
    const int first_n = Size(parts) * sequences;
    for (const Index& index : first.indexes) {
      merged.indexes.push_back({first_n + index.n, index.t, index.x});
    }
    parts.push_back(&example.ios[position].values);
  }
  merged.values = StackRows(parts);
  return merged;
}

}  // namespace

ExampleShape ShapeOf(std::span<const ExampleIo> ios) {
  ExampleShape shape;
  for (const ExampleIo& io : ios) {
    AppendBytes<int>(shape.structure,
                     std::array{Size(io.name), Size(io.indexes), io.values.cols()});
    shape.structure += io.name;
    AppendBytes<Index>(shape.structure, io.indexes);
    shape.size = std::max(shape.size, Size(io.indexes));
  }
  return shape;
}

Example MergeExamples(std::span<const Example> examples) {
  JEBENA_CHECK(!examples.empty());
  const int sequences = SequenceCount(examples.front());
  Require(int64_t{sequences} * Size(examples) <= kMaxTime,
          "{} examples of {} sequences each pass the limit of {} for n", examples.size(), sequences,
          kMaxTime);
  Example merged;
  for (size_t position = 0; position < examples.front().ios.size(); ++position) {
    merged.ios.push_back(MergeIo(examples, position, sequences));
  }
  std::sort(merged.ios.begin(), merged.ios.end(),
            [](const ExampleIo& a, const ExampleIo& b) { return a.name < b.name; });
  return merged;
}

}  // namespace jebena
