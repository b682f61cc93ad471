// A matrix that is never whole in memory: its rows are made when they are asked for.
#pragma once

#include <functional>
#include <span>

#include "io/codec.h"

namespace jebena {

struct StreamedMatrix {
  int rows = 0;
  int cols = 0;
  // One or more whole rows, valid until the next call.
  std::function<std::span<const float>()> next_rows;
};

// It is stored as a Matrix.
template <>
struct Codec<StreamedMatrix> {
  static void Write(Writer& writer, const StreamedMatrix& matrix);
  static void WriteNumpy(Writer& writer, const StreamedMatrix& matrix);
};

}  // namespace jebena
