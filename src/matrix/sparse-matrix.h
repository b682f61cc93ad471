// A sparse matrix in host memory, stored as compressed rows. Labels have this form.
#pragma once

#include <span>
#include <vector>

#include "base/integers.h"
#include "io/reader.h"
#include "io/writer.h"
#include "matrix/matrix.h"

namespace jebena {

struct SparseElement {
  int index;
  float value;

  bool operator==(const SparseElement&) const = default;
};

// The count and the pairs in binary; `[ 1 0.5 2 0.5 ]` in text. Reading appends.
void ReadSparseElements(Reader& reader, std::vector<SparseElement>& elements);
void WriteSparseElements(Writer& writer, std::span<const SparseElement> elements);

class SparseMatrix {
 public:
  // With no rows yet.
  explicit SparseMatrix(int cols = 0) : cols_(cols) {}

  // An index outside the matrix is an error.
  static SparseMatrix Read(Reader& reader);
  void Write(Writer& writer) const;

  [[nodiscard]] int rows() const { return Size(row_starts_) - 1; }
  [[nodiscard]] int cols() const { return cols_; }

  // Row r is elements row_starts()[r] up to row_starts()[r + 1].
  [[nodiscard]] std::span<const int> row_starts() const { return row_starts_; }
  [[nodiscard]] std::span<const SparseElement> elements() const { return elements_; }
  [[nodiscard]] std::span<const SparseElement> Row(int row) const {
    return elements().subspan(row_starts_[row], row_starts_[row + 1] - row_starts_[row]);
  }

  // Throws unless the indexes ascend strictly and lie inside the matrix.
  void AppendRow(std::span<const SparseElement> row);

  void Scale(float factor);

  [[nodiscard]] SparseMatrix Transposed() const;
  [[nodiscard]] Matrix ToDense() const;

  bool operator==(const SparseMatrix&) const = default;

 private:
  int cols_;
  std::vector<int> row_starts_ = {0};
  std::vector<SparseElement> elements_;
};

}  // namespace jebena
