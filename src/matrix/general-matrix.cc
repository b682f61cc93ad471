#include "matrix/general-matrix.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"
#include "base/overloaded.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

Matrix Select(const Matrix& matrix, std::span<const int> rows) {
  Matrix selected(Size(rows), matrix.cols());
  for (int i = 0; i < Size(rows); ++i) {
    std::copy_n(matrix.Row(rows[i]).begin(), matrix.cols(), selected.Row(i).begin());
  }
  return selected;
}

CompressedMatrix Select(const CompressedMatrix& matrix, std::span<const int> rows) {
  return matrix.SelectRows(rows);
}

SparseMatrix Select(const SparseMatrix& matrix, std::span<const int> rows) {
  SparseMatrix selected(matrix.cols());
  for (const int row : rows) selected.AppendRow(matrix.Row(row));
  return selected;
}

void RequireFinite(const SparseMatrix& matrix) {
  for (int row = 0; row < matrix.rows(); ++row) {
    for (const SparseElement& element : matrix.Row(row)) {
      if (!std::isfinite(element.value)) {
        throw ItemError("the value at row {}, column {} is {}", row, element.index, element.value);
      }
    }
  }
}

}  // namespace

int GeneralMatrix::rows() const {
  return std::visit([](const auto& matrix) { return matrix.rows(); }, form_);
}

int GeneralMatrix::cols() const {
  return std::visit([](const auto& matrix) { return matrix.cols(); }, form_);
}

Matrix GeneralMatrix::ToDense() const {
  return std::visit(Overloaded{[](const Matrix& matrix) { return matrix; },
                               [](const CompressedMatrix& matrix) { return matrix.Decompress(); },
                               [](const SparseMatrix& matrix) { return matrix.ToDense(); }},
                    form_);
}

void GeneralMatrix::CopyTo(std::span<float> values) const {
  const auto copy = [&](const Matrix& matrix) {
    JEBENA_CHECK(values.size() == matrix.values().size());
    std::copy(matrix.values().begin(), matrix.values().end(), values.begin());
  };
  std::visit(Overloaded{copy, [&](const CompressedMatrix& form) { form.DecompressInto(values); },
                        [&](const SparseMatrix& form) { copy(form.ToDense()); }},
             form_);
}

GeneralMatrix GeneralMatrix::SelectRows(std::span<const int> rows) const {
  const int limit = this->rows();
  for (const int row : rows) JEBENA_CHECK(row >= 0 && row < limit);
  return std::visit([&](const auto& matrix) { return GeneralMatrix(Select(matrix, rows)); }, form_);
}

void GeneralMatrix::Scale(float factor) {
  std::visit(Overloaded{[&](Matrix& form) {
                          for (float& value : form.values()) value *= factor;
                        },
                        [&](auto& form) { form.Scale(factor); }},
             form_);
}

void GeneralMatrix::Compress(CompressionMethod method) {
  if (const auto* dense = std::get_if<Matrix>(&form_)) form_ = CompressedMatrix(*dense, method);
}

void GeneralMatrix::Decompress() {
  if (std::holds_alternative<CompressedMatrix>(form_)) form_ = ToDense();
}

GeneralMatrix StackRows(std::span<const GeneralMatrix* const> parts) {
  JEBENA_CHECK(!parts.empty());
  const int cols = parts.front()->cols();
  int rows = 0;
  bool all_sparse = true;
  for (const GeneralMatrix* part : parts) {
    JEBENA_CHECK(part->cols() == cols);
    rows += part->rows();
    all_sparse = all_sparse && part->sparse() != nullptr;
  }
  if (all_sparse) {
    SparseMatrix stack(cols);
    for (const GeneralMatrix* part : parts) {
      const SparseMatrix& sparse = *part->sparse();
      for (int row = 0; row < sparse.rows(); ++row) stack.AppendRow(sparse.Row(row));
    }
    return GeneralMatrix(std::move(stack));
  }
  Matrix stack(rows, cols);
  std::span<float> rest = stack.values();
  for (const GeneralMatrix* part : parts) {
    const size_t count = static_cast<size_t>(part->rows()) * cols;
    part->CopyTo(rest.first(count));
    rest = rest.subspan(count);
  }
  return GeneralMatrix(std::move(stack));
}

void RequireFinite(const GeneralMatrix& matrix) {
  std::visit(Overloaded{[](const CompressedMatrix& form) { RequireFinite(form.Decompress()); },
                        [](const auto& form) { RequireFinite(form); }},
             matrix.form());
}

GeneralMatrix Codec<GeneralMatrix>::Read(Reader& reader) {
  const int first = reader.PeekItem();
  if (first == (reader.binary() ? 'S' : 'r')) return GeneralMatrix(SparseMatrix::Read(reader));
  if (first == 'C' && reader.binary()) return GeneralMatrix(CompressedMatrix::Read(reader));
  return GeneralMatrix(Codec<Matrix>::Read(reader));
}

void Codec<GeneralMatrix>::Write(Writer& writer, const GeneralMatrix& matrix) {
  std::visit(Overloaded{[&](const Matrix& form) { Codec<Matrix>::Write(writer, form); },
                        [&](const SparseMatrix& form) { form.Write(writer); },
                        [&](const CompressedMatrix& form) {
                          writer.binary() ? form.Write(writer)
                                          : Codec<Matrix>::Write(writer, form.Decompress());
                        }},
             matrix.form());
}

GeneralMatrix Codec<GeneralMatrix>::ReadNumpy(Reader& reader) {
  return GeneralMatrix(Codec<Matrix>::ReadNumpy(reader));
}

void Codec<GeneralMatrix>::WriteNumpy(Writer& writer, const GeneralMatrix& matrix) {
  Codec<Matrix>::WriteNumpy(writer, matrix.ToDense());
}

GeneralMatrix Codec<GeneralMatrix>::Cut(const GeneralMatrix& matrix, std::string_view range) {
  return GeneralMatrix(Codec<Matrix>::Cut(matrix.ToDense(), range));
}

}  // namespace jebena
