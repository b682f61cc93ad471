#include "io/codec.h"

#include "base/integers.h"
#include "base/text.h"

namespace jebena {
namespace {

// In text, an entry of one value is one line.
template <class Function>
auto ReadSingleValue(Reader& reader, Function read) {
  if (reader.binary()) return read();
  Require(!reader.AcceptLineEnd(), "the line has a key and no value");
  auto value = read();
  if (!reader.AcceptLineEnd()) {
    throw Error("expected one value on the line, found also {}", Quote(reader.Word()));
  }
  return value;
}

// As kaldiio writes them. They are all of their line, unlike a matrix or a posterior.
std::vector<int> ReadBracketedIntegers(Reader& reader) {
  std::vector<int> values;
  while (!reader.AcceptLineEnd()) {
    if (reader.AcceptSymbol(']')) {
      Require(reader.AcceptLineEnd(), "expected one list of integers, found more after its ]");
      return values;
    }
    values.push_back(reader.Int());
  }
  throw Error("the line ends before the ] of a list of integers (is this a matrix?)");
}

}  // namespace

int Codec<int>::Read(Reader& reader) {
  return ReadSingleValue(reader, [&] { return reader.Int(); });
}

void Codec<int>::Write(Writer& writer, int value) {
  writer.Int(value);
  writer.EndLine();
}

float Codec<float>::Read(Reader& reader) {
  return ReadSingleValue(reader, [&] { return reader.Float(); });
}

void Codec<float>::Write(Writer& writer, float value) {
  writer.Float(value);
  writer.EndLine();
}

std::vector<int> Codec<std::vector<int>>::Read(Reader& reader) {
  std::vector<int> values;
  if (reader.binary()) {
    for (int left = reader.Count(); left > 0; --left) values.push_back(reader.Int());
    return values;
  }
  if (reader.AcceptLineEnd()) return values;
  if (reader.AcceptSymbol('[')) return ReadBracketedIntegers(reader);
  do {
    values.push_back(reader.Int());
  } while (!reader.AcceptLineEnd());
  return values;
}

void Codec<std::vector<int>>::Write(Writer& writer, const std::vector<int>& value) {
  if (writer.binary()) writer.Int(Size(value));
  for (const int element : value) writer.Int(element);
  writer.EndLine();
}

std::vector<int> Codec<std::vector<int>>::ReadNumpy(Reader& reader) {
  return ReadNpy<int>(reader, 1).values;
}

void Codec<std::vector<int>>::WriteNumpy(Writer& writer, const std::vector<int>& value) {
  WriteNpyHeader<int>(writer, {Size(value)});
  writer.RawArray<int>(value);
}

std::string Codec<std::string>::Read(Reader& reader) {
  return ReadSingleValue(reader, [&] { return std::string(reader.Word()); });
}

void Codec<std::string>::Write(Writer& writer, const std::string& value) {
  writer.Bytes(value);
  writer.Bytes("\n");
}

std::vector<std::string> Codec<std::vector<std::string>>::Read(Reader& reader) {
  std::vector<std::string> tokens;
  while (!reader.AcceptLineEnd()) tokens.emplace_back(reader.Word());
  return tokens;
}

void Codec<std::vector<std::string>>::Write(Writer& writer, const std::vector<std::string>& value) {
  for (const std::string& token : value) writer.Token(token);
  writer.Bytes("\n");
}

}  // namespace jebena
