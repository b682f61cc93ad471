#include "matrix/sparse-matrix.h"

#include <numeric>

#include "base/text.h"

namespace jebena {
namespace {

// The binary token and an integer, or `name=N` in text.
int ReadSize(Reader& reader, std::string_view binary_token, std::string_view text_prefix) {
  if (reader.binary()) {
    reader.Expect(binary_token);
  } else if (reader.SkipSpace(); !reader.input().SkipIf(text_prefix)) {
    throw Error("expected {}, found {}", text_prefix, Quote(reader.Word()));
  }
  return reader.Count();
}

void WriteSize(Writer& writer, std::string_view binary_token, std::string_view text_prefix,
               int size) {
  writer.binary() ? writer.Token(binary_token) : writer.Bytes(text_prefix);
  writer.Int(size);
}

}  // namespace

void ReadSparseElements(Reader& reader, std::vector<SparseElement>& elements) {
  if (reader.binary()) {
    for (int left = reader.Count(); left > 0; --left) {
      elements.push_back({reader.Int(), reader.Float()});
    }
    return;
  }
  Require(reader.AcceptSymbol('['), "expected [ to open a sparse row");
  while (!reader.AcceptSymbol(']')) elements.push_back({reader.Int(), reader.Float()});
}

void WriteSparseElements(Writer& writer, std::span<const SparseElement> elements) {
  writer.binary() ? writer.Int(Size(elements)) : writer.Token("[");
  for (const SparseElement& element : elements) {
    writer.Int(element.index);
    writer.Float(element.value);
  }
  if (!writer.binary()) writer.Token("]");
}

SparseMatrix SparseMatrix::Read(Reader& reader) {
  SparseMatrix matrix;
  std::vector<SparseElement> elements;
  const int rows = ReadSize(reader, "SM", "rows=");
  for (int row = 0; row < rows; ++row) {
    const int cols = ReadSize(reader, "SV", "dim=");
    RequireColsWithinLimit(cols);
    if (row == 0) matrix.cols_ = cols;
    Require(cols == matrix.cols_, "row {} of the matrix has {} columns, and row 0 has {}", row,
            cols, matrix.cols_);
    elements.clear();
    ReadSparseElements(reader, elements);
    matrix.AppendRow(elements);
  }
  return matrix;
}

void SparseMatrix::Write(Writer& writer) const {
  WriteSize(writer, "SM", "rows=", rows());
  for (int row = 0; row < rows(); ++row) {
    WriteSize(writer, "SV", "dim=", cols_);
    WriteSparseElements(writer, Row(row));
  }
  writer.EndLine();
}

void SparseMatrix::AppendRow(std::span<const SparseElement> row) {
  int previous = -1;
  for (const SparseElement& element : row) {
    Require(element.index >= 0 && element.index < cols_,
            "row {}: label {} is out of range; there are {} classes", rows(), element.index, cols_);
    Require(element.index > previous, "row {}: label {} comes after {}; labels must ascend", rows(),
            element.index, previous);
    previous = element.index;
  }
  elements_.insert(elements_.end(), row.begin(), row.end());
  row_starts_.push_back(Size(elements_));
}

void SparseMatrix::Scale(float factor) {
  for (SparseElement& element : elements_) element.value *= factor;
}

SparseMatrix SparseMatrix::Transposed() const {
  SparseMatrix result(rows());
  result.row_starts_.assign(cols_ + 1, 0);
  for (const SparseElement& element : elements_) ++result.row_starts_[element.index + 1];
  std::partial_sum(result.row_starts_.begin(), result.row_starts_.end(),
                   result.row_starts_.begin());
  result.elements_.resize(elements_.size());
  std::vector<int> next = result.row_starts_;
  for (int row = 0; row < rows(); ++row) {
    for (const SparseElement& element : Row(row)) {
      result.elements_[next[element.index]++] = {row, element.value};
    }
  }
  return result;
}

Matrix SparseMatrix::ToDense() const {
  Matrix dense(rows(), cols_);
  for (int row = 0; row < rows(); ++row) {
    for (const SparseElement& element : Row(row)) dense(row, element.index) = element.value;
  }
  return dense;
}

}  // namespace jebena
