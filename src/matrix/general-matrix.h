// A matrix in whichever form it was stored: dense, compressed or sparse. Copying keeps the form.
#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <variant>

#include "io/codec.h"
#include "matrix/compressed-matrix.h"
#include "matrix/matrix.h"
#include "matrix/sparse-matrix.h"

namespace jebena {

class GeneralMatrix {
 public:
  using Form = std::variant<Matrix, CompressedMatrix, SparseMatrix>;

  GeneralMatrix() = default;
  explicit GeneralMatrix(Form form) : form_(std::move(form)) {}

  [[nodiscard]] const Form& form() const { return form_; }
  // Null unless the matrix is sparse.
  [[nodiscard]] const SparseMatrix* sparse() const { return std::get_if<SparseMatrix>(&form_); }

  [[nodiscard]] int rows() const;
  [[nodiscard]] int cols() const;

  [[nodiscard]] Matrix ToDense() const;
  // `values` takes the rows one after another.
  void CopyTo(std::span<float> values) const;

  // The given rows, which may repeat, in the same form.
  [[nodiscard]] GeneralMatrix SelectRows(std::span<const int> rows) const;

  // Keeps the form.
  void Scale(float factor);

  // Affects only the dense form. Throws an ItemError if a value is not finite.
  void Compress(CompressionMethod method = CompressionMethod::kAutomatic);
  // Affects only the compressed form.
  void Decompress();

  bool operator==(const GeneralMatrix&) const = default;

 private:
  Form form_;
};

// The rows of all parts, which have equal widths. Sparse if every part is, and otherwise dense.
GeneralMatrix StackRows(std::span<const GeneralMatrix* const> parts);

// Throws an ItemError with the row and column of the first NaN or infinity.
void RequireFinite(const GeneralMatrix& matrix);

template <>
struct Codec<GeneralMatrix> {
  static GeneralMatrix Read(Reader& reader);
  // In text, a compressed matrix is written decoded.
  static void Write(Writer& writer, const GeneralMatrix& matrix);
  static GeneralMatrix ReadNumpy(Reader& reader);
  static void WriteNumpy(Writer& writer, const GeneralMatrix& matrix);
  // The result is dense.
  static GeneralMatrix Cut(const GeneralMatrix& matrix, std::string_view range);
};

}  // namespace jebena
