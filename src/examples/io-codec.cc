#include "examples/io-codec.h"

#include <cstdlib>

#include "base/integers.h"
#include "base/limits.h"
#include "base/text.h"

namespace jebena {
namespace {

// In binary, an index that differs from the one before it only by a small step in t is one byte.
constexpr int kLargestStep = 124;
constexpr int8_t kFullIndex = 127;

Index ReadIndex(Reader& reader, Index previous) {
  if (!reader.binary()) {
    reader.Expect("<I1>");
  } else if (const auto step = reader.Raw<int8_t>(); step != kFullIndex) {
    Require(std::abs(step) <= kLargestStep, "the byte {} is not an index", step);
    return {previous.n, previous.t + step, previous.x};
  }
  return {reader.Int(), reader.Int(), reader.Int()};
}

ExampleIo ReadIo(Reader& reader) {
  reader.Expect("<NnetIo>");
  ExampleIo io{.name = reader.Token()};
  try {
    io.indexes = ReadIndexes(reader);
    io.values = Codec<GeneralMatrix>::Read(reader);
    Require(io.values.rows() == Size(io.indexes), "there are {} indexes and {} rows",
            io.indexes.size(), io.values.rows());
    reader.Expect("</NnetIo>");
  } catch (Error& error) {
    error.AddContext(Quote(io.name));
    throw;
  }
  return io;
}

}  // namespace

std::vector<Index> ReadIndexes(Reader& reader) {
  reader.Expect("<I1V>");
  std::vector<Index> indexes;
  Index index;
  for (int left = reader.Count(); left > 0; --left) {
    index = ReadIndex(reader, index);
    const auto in_range = [](int value) { return value >= -kMaxTime && value <= kMaxTime; };
    Require(index.n >= 0 && in_range(index.n) && in_range(index.t) && in_range(index.x),
            "the index (n={}, t={}, x={}) is out of range; n >= 0, and the limit is {}", index.n,
            index.t, index.x, kMaxTime);
    indexes.push_back(index);
  }
  return indexes;
}

void WriteIndexes(Writer& writer, const std::vector<Index>& indexes) {
  writer.Token("<I1V>");
  writer.Int(Size(indexes));
  Index previous;
  for (const Index& index : indexes) {
    const int step = index.t - previous.t;
    if (writer.binary() && index.n == previous.n && index.x == previous.x &&
        std::abs(step) <= kLargestStep) {
      writer.Raw(static_cast<int8_t>(step));
    } else {
      writer.binary() ? writer.Raw(kFullIndex) : writer.Token("<I1>");
      for (const int coordinate : {index.n, index.t, index.x}) writer.Int(coordinate);
    }
    previous = index;
  }
}

std::vector<ExampleIo> ReadIos(Reader& reader) {
  std::vector<ExampleIo> ios;
  for (int left = reader.Count(); left > 0; --left) {
    ExampleIo io = ReadIo(reader);
    for (const ExampleIo& earlier : ios) {
      if (earlier.name == io.name) throw Error("the example has {} twice", Quote(io.name));
    }
    ios.push_back(std::move(io));
  }
  return ios;
}

void WriteIo(Writer& writer, const ExampleIo& io) {
  writer.Token("<NnetIo>");
  writer.Token(io.name);
  WriteIndexes(writer, io.indexes);
  Codec<GeneralMatrix>::Write(writer, io.values);
  writer.Token("</NnetIo>");
}

}  // namespace jebena
