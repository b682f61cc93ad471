// NumPy's .npy files: a header with the type and the shape of one array, and then its values.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "io/reader.h"
#include "io/writer.h"

namespace jebena {

inline constexpr std::string_view kNpySuffix = ".npy";
inline constexpr std::string_view kNpySignature = "\x93NUMPY";

// The encoding of the single file `name`: NumPy's if it is called so, and otherwise `wanted`.
inline Encoding EncodingOfFile(std::string_view name, Encoding wanted) {
  return name.ends_with(kNpySuffix) ? Encoding::kNumpy : wanted;
}

// If an array comes next, passes over its signature.
bool AcceptNpySignature(Reader& reader);

template <class T>
struct NpyArray {
  std::vector<int> shape;
  std::vector<T> values;  // Row after row.
};

// Reads what follows the signature, which must have `axes` axes: 1 or 2. T is float, double or int.
// Any real type is converted, except that an int is only made from an integer that fits.
template <class T>
NpyArray<T> ReadNpy(Reader& reader, int axes);

// The values are to follow, row after row.
template <class T>
void WriteNpyHeader(Writer& writer, const std::vector<int>& shape);

}  // namespace jebena
