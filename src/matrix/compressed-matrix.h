// Kaldi's lossy matrix formats, bit for bit. Values are codes within one range for the whole
// matrix:
//
//   CM    a byte per value, column by column; each column has its own four knots
//   CM2   two bytes per value, evenly spaced, row by row
//   CM3   a byte per value, evenly spaced, row by row
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "io/reader.h"
#include "io/writer.h"
#include "matrix/matrix.h"

namespace jebena {

// The numbers are those of --compression-method.
enum class CompressionMethod {
  kAutomatic = 1,  // kSpeechFeatures for more than 8 rows, else kTwoBytes.
  kSpeechFeatures = 2,
  kTwoBytes = 3,
  kTwoByteIntegers = 4,
  kOneByte = 5,
  kOneByteIntegers = 6,
  kOneByteZeroToOne = 7,
};

// Throws unless `number` names a method.
CompressionMethod ToCompressionMethod(int number);

class CompressedMatrix {
 public:
  CompressedMatrix() = default;

  // Throws an ItemError if a value is not finite.
  explicit CompressedMatrix(const Matrix& matrix,
                            CompressionMethod method = CompressionMethod::kAutomatic);

  // Binary only.
  static CompressedMatrix Read(Reader& reader);
  void Write(Writer& writer) const;

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int cols() const { return cols_; }

  [[nodiscard]] Matrix Decompress() const;
  // `values` takes the rows one after another.
  void DecompressInto(std::span<float> values) const;

  // Changes only the range, so nothing more is lost.
  void Scale(float factor);

  // The given rows, which may repeat. Their codes are copied, so nothing more is lost, except that
  // a CM piece of fewer than 8 rows is encoded anew as CM2, which is then smaller.
  [[nodiscard]] CompressedMatrix SelectRows(std::span<const int> rows) const;

  bool operator==(const CompressedMatrix&) const = default;

 private:
  enum class Format { kColumnKnots, kTwoBytes, kOneByte };
  using Knots = std::array<uint16_t, 4>;

  void CompressColumns(const Matrix& matrix);
  void ChooseKnots(Matrix matrix);
  // Row k holds knot k of every column.
  [[nodiscard]] Matrix KnotValues() const;
  [[nodiscard]] int Quantize(float value, int levels) const;

  Format format_ = Format::kColumnKnots;
  float min_ = 0;
  float range_ = 0;
  int rows_ = 0;
  int cols_ = 0;
  std::vector<Knots> knots_;         // CM.
  std::vector<uint8_t> bytes_;       // CM and CM3.
  std::vector<uint16_t> two_bytes_;  // CM2.
};

}  // namespace jebena
