#include "io/npy.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/half.h"
#include "base/integers.h"
#include "base/text.h"

namespace jebena {
namespace {

struct Header {
  std::string type;  // Such as "<f4": the order of the bytes, the kind, and the size.
  bool is_column_major = false;
  std::vector<int> shape;
};

// The header is a Python dict. This gives the text from the value of `key` on.
std::string_view FromValueOf(std::string_view dict, std::string_view key) {
  const size_t colon = dict.find(':', dict.find(key));
  Require(colon != std::string_view::npos, "the NumPy header lacks its {}", key);
  return Trim(dict.substr(colon + 1));
}

std::vector<int> ParseShape(std::string_view text) {
  const size_t end = text.find(')');
  Require(text.starts_with('(') && end != std::string_view::npos,
          "expected the shape of a NumPy array, found {}", Quote(text));
  std::string_view sizes = Trim(text.substr(1, end - 1));
  if (sizes.ends_with(',')) sizes.remove_suffix(1);
  std::vector<int> shape = WithContext("shape", [&] { return ParseList<int>(sizes, ','); });
  for (const int size : shape) Require(size >= 0, "a size cannot be negative, found {}", size);
  return shape;
}

Header ReadHeader(Reader& reader) {
  const auto [version, minor] = reader.Raw<std::array<uint8_t, 2>>();
  Require(version >= 1 && version <= 3, "version {}.{} of NumPy's format is unknown", version,
          minor);
  const std::vector<char> bytes =
      reader.RawArray<char>(version == 1 ? reader.Raw<uint16_t>() : reader.Raw<uint32_t>());
  const std::string_view dict(bytes.data(), bytes.size());
  const std::string_view type = FromValueOf(dict, "descr");
  Require(type.starts_with('\'') || type.starts_with('"'),
          "expected a NumPy array of numbers, found one of records");
  return {std::string(type.substr(1, type.find(type.front(), 1) - 1)),
          FromValueOf(dict, "fortran_order").starts_with("True"),
          ParseShape(FromValueOf(dict, "shape"))};
}

template <class T, class Stored>
T Convert(Stored value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(static_cast<double>(value));
  } else if constexpr (std::is_integral_v<Stored>) {
    Require(std::in_range<T>(value), "{} does not fit in 32 bits", value);
    return static_cast<T>(value);
  } else {
    throw Error("expected a NumPy array of integers, found one of floats");
  }
}

template <class T, class Stored>
std::vector<T> ReadAs(Reader& reader, const Header& header, int64_t count) {
  std::vector<Stored> stored = reader.RawArray<Stored>(count);
  if (header.type.starts_with('>')) {
    for (Stored& value : stored) {
      const auto bytes = std::as_writable_bytes(std::span(&value, 1));
      std::reverse(bytes.begin(), bytes.end());
    }
  }
  if constexpr (std::is_same_v<T, Stored>) {
    return stored;
  } else {
    std::vector<T> values(count);
    std::transform(stored.begin(), stored.end(), values.begin(), Convert<T, Stored>);
    return values;
  }
}

template <class T>
std::vector<T> ReadValues(Reader& reader, const Header& header, int64_t count) {
  static constexpr auto kTypes =
      std::to_array<std::pair<std::string_view, decltype(&ReadAs<T, T>)>>({
          {"f2", ReadAs<T, Half>},
          {"f4", ReadAs<T, float>},
          {"f8", ReadAs<T, double>},
          {"i1", ReadAs<T, int8_t>},
          {"i2", ReadAs<T, int16_t>},
          {"i4", ReadAs<T, int32_t>},
          {"i8", ReadAs<T, int64_t>},
          {"u1", ReadAs<T, uint8_t>},
          {"u2", ReadAs<T, uint16_t>},
          {"u4", ReadAs<T, uint32_t>},
          {"u8", ReadAs<T, uint64_t>},
          {"b1", ReadAs<T, uint8_t>},
      });
  for (const auto& [type, read] : kTypes) {
    if (header.type.size() == 3 && header.type.ends_with(type)) return read(reader, header, count);
  }
  throw Error("expected a NumPy array of real numbers, found the type {}", Quote(header.type));
}

// As Python writes a tuple.
std::string ShapeText(const std::vector<int>& shape) {
  std::vector<std::string> sizes(shape.size());
  std::transform(shape.begin(), shape.end(), sizes.begin(),
                 [](int size) { return std::to_string(size); });
  return fmt::format("({}{})", Join(sizes, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace

bool AcceptNpySignature(Reader& reader) {
  Input& input = reader.input();
  Require(!input.SkipIf("PK\3\4"),
          "this is a zip file; if it is NumPy's .npz, unzip it and read the folder as npy:FOLDER");
  // In an archive, kaldiio puts a mark and a length in front.
  if (input.SkipIf("NPY")) {
    reader.RawArray<char>(reader.Raw<uint8_t>());
    Require(input.Peek(kNpySignature.size()) == kNpySignature, "expected a NumPy array after NPY");
  }
  if (!input.SkipIf(kNpySignature)) return false;
  reader.BeginBinary();
  return true;
}

template <class T>
NpyArray<T> ReadNpy(Reader& reader, int axes) {
  const Header header = ReadHeader(reader);
  Require(Size(header.shape) == axes, "expected {}, found a NumPy array of shape {}",
          axes == 1 ? "a vector" : "a matrix", Quote(ShapeText(header.shape)));
  const int64_t rows = header.shape.front();
  const int64_t cols = axes == 2 ? header.shape.back() : 1;
  NpyArray<T> array{header.shape, ReadValues<T>(reader, header, rows * cols)};
  if (header.is_column_major) {
    const std::vector<T> columns = array.values;
    for (int64_t i = 0; i < rows * cols; ++i) array.values[i] = columns[i % cols * rows + i / cols];
  }
  return array;
}

template <class T>
void WriteNpyHeader(Writer& writer, const std::vector<int>& shape) {
  constexpr size_t kAlignment = 64;  // Of the values, so that a file can be mapped into memory.
  constexpr size_t kBeforeDict = kNpySignature.size() + 4;
  std::string dict = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': {}, }}",
                                 std::is_integral_v<T> ? 'i' : 'f', sizeof(T), ShapeText(shape));
  dict.resize(RoundUp(kBeforeDict + dict.size() + 1, kAlignment) - kBeforeDict, ' ');
  dict.back() = '\n';
  writer.Bytes(kNpySignature);
  writer.Raw(std::array<uint8_t, 2>{1, 0});
  writer.Raw(static_cast<uint16_t>(dict.size()));
  writer.Bytes(dict);
}

template NpyArray<float> ReadNpy(Reader&, int);
template NpyArray<double> ReadNpy(Reader&, int);
template NpyArray<int> ReadNpy(Reader&, int);
template void WriteNpyHeader<float>(Writer&, const std::vector<int>&);
template void WriteNpyHeader<double>(Writer&, const std::vector<int>&);
template void WriteNpyHeader<int>(Writer&, const std::vector<int>&);

}  // namespace jebena
