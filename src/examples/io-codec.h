// The stored forms of what plain and chain examples have in common.
#pragma once

#include <vector>

#include "examples/example.h"

namespace jebena {

// Reading ensures n >= 0, and coordinates within kMaxTime.
std::vector<Index> ReadIndexes(Reader& reader);
void WriteIndexes(Writer& writer, const std::vector<Index>& indexes);

// A count, and that many ios. Ensures distinct names, and one row per index.
std::vector<ExampleIo> ReadIos(Reader& reader);
void WriteIo(Writer& writer, const ExampleIo& io);

}  // namespace jebena
