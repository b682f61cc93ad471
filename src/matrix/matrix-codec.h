// The stored forms of vectors and of dense and packed matrices. Floats and doubles stand for each
// other on reading, and a dense matrix may arrive compressed.
#pragma once

#include <concepts>
#include <string_view>
#include <vector>

#include "io/codec.h"
#include "matrix/matrix.h"
#include "matrix/packed-matrix.h"

namespace jebena {

template <std::floating_point T>
struct Codec<BasicMatrix<T>> {
  static BasicMatrix<T> Read(Reader& reader);
  static void Write(Writer& writer, const BasicMatrix<T>& matrix);
  static BasicMatrix<T> ReadNumpy(Reader& reader);
  static void WriteNumpy(Writer& writer, const BasicMatrix<T>& matrix);
  // `r0:r1` or `r0:r1,c0:c1`, both ends included; `:` alone means all.
  static BasicMatrix<T> Cut(const BasicMatrix<T>& matrix, std::string_view range);
};

template <std::floating_point T>
struct Codec<std::vector<T>> {
  static std::vector<T> Read(Reader& reader);
  static void Write(Writer& writer, const std::vector<T>& vector);
  static std::vector<T> ReadNumpy(Reader& reader);
  static void WriteNumpy(Writer& writer, const std::vector<T>& vector);
  static std::vector<T> Cut(const std::vector<T>& vector, std::string_view range);
};

template <std::floating_point T>
struct Codec<BasicPackedMatrix<T>> {
  static BasicPackedMatrix<T> Read(Reader& reader);
  static void Write(Writer& writer, const BasicPackedMatrix<T>& matrix);
};

}  // namespace jebena
