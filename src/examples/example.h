// A training example, or a minibatch of them: the features of input nodes and the supervision of
// output nodes, with an index for every row.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/codec.h"
#include "matrix/general-matrix.h"
#include "nnet/index.h"

namespace jebena {

struct ExampleIo {
  std::string name;  // Of a node.
  std::vector<Index> indexes;
  GeneralMatrix values;  // One row per index.

  bool operator==(const ExampleIo&) const = default;
};

struct Example {
  std::vector<ExampleIo> ios;

  bool operator==(const Example&) const = default;
};

// An io of one sequence whose rows have t = `first_time`, `first_time` + `step`, ...
ExampleIo MakeIo(std::string name, GeneralMatrix values, int first_time = 0, int step = 1);

// These throw if there is no io of that name, or none named `output`, or if the new name is taken.
ExampleIo& NamedIo(std::span<ExampleIo> ios, std::string_view name);
void ScaleOutput(Example& example, float factor);
void RenameOutput(Example& example, const std::string& name);

// Reading ensures at least one io, distinct names, one row per index, n >= 0, coordinates within
// kMaxTime, and masks that fit.
template <>
struct Codec<Example> {
  static Example Read(Reader& reader);
  static void Write(Writer& writer, const Example& example);
};

}  // namespace jebena
