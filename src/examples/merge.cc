#include "examples/merge.h"

#include <algorithm>
#include <array>
#include <set>
#include <type_traits>

#include "base/integers.h"
#include "base/limits.h"
#include "examples/example-mask.h"

namespace jebena {
namespace {

template <class T>
void AppendBytes(std::string& bytes, std::span<const T> values) {
  static_assert(std::has_unique_object_representations_v<T>);
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

// More than 1 if the example is a minibatch already.
int SequenceCount(std::span<const ExampleIo> example) {
  int largest = 0;
  for (const ExampleIo& io : example) {
    for (const Index& index : io.indexes) largest = std::max(largest, index.n);
  }
  return largest + 1;
}

// Appends the io `name`, and its mask if any example has one.
void MergeIo(std::span<const std::span<const ExampleIo>> examples, const std::string& name,
             int sequences, std::vector<ExampleIo>& merged) {
  ExampleIo whole{.name = name};
  std::vector<const GeneralMatrix*> parts;
  Vector whole_mask;
  for (const std::span<const ExampleIo> example : examples) {
    const ExampleIo& io = *std::ranges::find(example, name, &ExampleIo::name);
    if (const Vector mask = MaskOf(example, name); !mask.empty()) {
      whole_mask.resize(whole.indexes.size(), 1);
      whole_mask.insert(whole_mask.end(), mask.begin(), mask.end());
    }
    const int first_n = Size(parts) * sequences;
    for (const Index& index : io.indexes)
      whole.indexes.push_back({first_n + index.n, index.t, index.x});
    parts.push_back(&io.values);
  }
  whole.values = StackRows(parts);
  if (!whole_mask.empty()) {
    whole_mask.resize(whole.indexes.size(), 1);
    merged.push_back(MakeMask(whole, whole_mask));
  }
  merged.push_back(std::move(whole));
}

std::vector<Index> WithoutTimes(const std::vector<Index>& indexes) {
  std::set<Index> distinct;
  for (const Index& index : indexes) distinct.insert({.n = index.n, .x = index.x});
  return {distinct.begin(), distinct.end()};
}

}  // namespace

ExampleShape ShapeOf(std::span<const ExampleIo> ios, Lengths lengths) {
  ExampleShape shape;
  for (const ExampleIo& io : ios) {
    if (IsMask(io)) continue;
    const std::vector<Index> indexes =
        lengths == Lengths::kMixed ? WithoutTimes(io.indexes) : io.indexes;
    AppendBytes<int>(shape.structure, std::array{Size(io.name), Size(indexes), io.values.cols()});
    shape.structure += io.name;
    AppendBytes<Index>(shape.structure, indexes);
    shape.size = std::max(shape.size, Size(io.indexes));
  }
  return shape;
}

std::vector<ExampleIo> MergeIos(std::span<const std::span<const ExampleIo>> examples) {
  JEBENA_CHECK(!examples.empty());
  const int sequences = SequenceCount(examples.front());
  Require(int64_t{sequences} * Size(examples) <= kMaxTime,
          "{} examples of {} sequences each pass the limit of {} for n", examples.size(), sequences,
          kMaxTime);
  std::vector<ExampleIo> merged;
  for (const ExampleIo& io : examples.front()) {
    if (!IsMask(io)) MergeIo(examples, io.name, sequences, merged);
  }
  std::ranges::sort(merged, {}, &ExampleIo::name);
  return merged;
}

Example MergeExamples(std::span<const Example> examples) {
  std::vector<std::span<const ExampleIo>> ios;
  ios.reserve(examples.size());
  for (const Example& example : examples) ios.emplace_back(example.ios);
  return {MergeIos(ios)};
}

}  // namespace jebena
