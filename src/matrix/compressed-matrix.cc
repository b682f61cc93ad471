// Each conversion between float and double below is part of the format.
#include "matrix/compressed-matrix.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "base/integers.h"
#include "base/text.h"

namespace jebena {
namespace {

constexpr int kByteLevels = 255;
constexpr int kTwoByteLevels = 65535;
constexpr int kFewRows = 8;

// A CM byte lies on one of three straight segments between a column's four knots, whose codes are
// 0, 64, 192 and 255. The loops run along rows and have no branch, so that the compiler treats
// several columns at once.
class Segment {
 public:
  // `position` is compared with those of the two inner knots.
  Segment(float position, float second_start, float third_start)
      : from_second_(-static_cast<uint32_t>(position >= second_start)),
        from_third_(-static_cast<uint32_t>(position >= third_start)) {}

  // By masks: a conditional would be turned into a branch around the arithmetic that follows.
  [[nodiscard]] float Pick(float first, float second, float third) const {
    const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
    const uint32_t later = (bits(third) & from_third_) | (bits(second) & ~from_third_);
    return std::bit_cast<float>((later & from_second_) | (bits(first) & ~from_second_));
  }

 private:
  uint32_t from_second_;
  uint32_t from_third_;
};

void EncodeRow(const Matrix& knots, std::span<const float> values, std::span<int> codes) {
  const int cols = knots.cols();
  for (int col = 0; col < cols; ++col) {
    const Segment segment(values[col], knots(1, col), knots(2, col));
    const float low = segment.Pick(knots(0, col), knots(1, col), knots(2, col));
    const float high = segment.Pick(knots(1, col), knots(2, col), knots(3, col));
    const float width = segment.Pick(64, 128, 63);
    const float unbounded = (values[col] - low) / (high - low) * width;
    // Knots that round to one float give NaN, which this turns into 0.
    const float position = Segment(unbounded, 0.0F, width).Pick(0, unbounded, width);
    const double rounding = position + 0.5;  // Exact in double; lround would be a call.
    codes[col] = static_cast<int>(segment.Pick(0, 64, 192)) + static_cast<int>(rounding);
  }
}

// `values` arrives holding the codes.
void DecodeRow(const Matrix& knots, std::span<float> values) {
  for (int col = 0; col < knots.cols(); ++col) {
    const Segment segment(values[col], 65.0F, 193.0F);
    const float low = segment.Pick(knots(0, col), knots(1, col), knots(2, col));
    const float high = segment.Pick(knots(1, col), knots(2, col), knots(3, col));
    const float rise = (high - low) * (values[col] - segment.Pick(0, 64, 192));
    values[col] = static_cast<float>(low + rise * (1.0 / segment.Pick(64, 128, 63)));
  }
}

// Batcher's merge exchange (Knuth, TAOCP 5.2.2 M). Which rows it compares does not depend on their
// values, so it sorts all columns at once and mispredicts no branch.
void SortColumns(Matrix& matrix) {
  const auto order = [&](int upper_row, int lower_row) {
    const std::span<float> upper = matrix.Row(upper_row);
    const std::span<float> lower = matrix.Row(lower_row);
    for (size_t col = 0; col < upper.size(); ++col) {
      const float a = upper[col];
      const float b = lower[col];
      upper[col] = std::min(a, b);
      lower[col] = std::max(a, b);
    }
  };
  const auto top = static_cast<int>(std::bit_floor(static_cast<unsigned>(matrix.rows() - 1)));
  for (int p = top; p > 0; p /= 2) {
    for (int q = top, r = 0, distance = p; distance > 0; distance = q - p, q /= 2, r = p) {
      for (int row = 0; row < matrix.rows() - distance; ++row) {
        if ((row & p) == r) order(row, row + distance);
      }
    }
  }
}

template <class Code>
void DecodeEvenly(const std::vector<Code>& codes, float min, float range, int levels,
                  std::span<float> values) {
  const auto step = static_cast<float>(range * (1.0 / levels));
  for (size_t i = 0; i < codes.size(); ++i) values[i] = min + static_cast<float>(codes[i]) * step;
}

template <class Code>
std::vector<Code> CopyRows(const std::vector<Code>& codes, std::span<const int> rows, size_t cols) {
  std::vector<Code> copy;
  copy.reserve(rows.size() * cols);
  for (const int row : rows) {
    const std::span<const Code> source = std::span(codes).subspan(row * cols, cols);
    copy.insert(copy.end(), source.begin(), source.end());
  }
  return copy;
}

// The minimum, and the width of the range.
std::pair<float, float> ChooseRange(const Matrix& matrix, CompressionMethod method) {
  if (method == CompressionMethod::kTwoByteIntegers) return {-32768, kTwoByteLevels};
  if (method == CompressionMethod::kOneByteIntegers) return {0, kByteLevels};
  if (method == CompressionMethod::kOneByteZeroToOne) return {0, 1};
  float min = matrix(0, 0);
  float max = min;
  for (const float value : matrix.values()) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
  if (max == min) max = min + (1 + std::abs(min));
  if (!std::isfinite(max - min)) throw ItemError("the values are too far apart to compress");
  return {min, max - min};
}

}  // namespace

CompressionMethod ToCompressionMethod(int number) {
  Require(number >= 1 && number <= 7, "the compression method must be from 1 to 7, not {}", number);
  return static_cast<CompressionMethod>(number);
}

CompressedMatrix::CompressedMatrix(const Matrix& matrix, CompressionMethod method) {
  if (matrix.empty()) return;
  RequireFinite(matrix);
  rows_ = matrix.rows();
  cols_ = matrix.cols();
  if (method == CompressionMethod::kAutomatic) {
    method = rows_ > kFewRows ? CompressionMethod::kSpeechFeatures : CompressionMethod::kTwoBytes;
  }
  std::tie(min_, range_) = ChooseRange(matrix, method);

  if (method == CompressionMethod::kSpeechFeatures) {
    CompressColumns(matrix);
  } else if (method == CompressionMethod::kTwoBytes ||
             method == CompressionMethod::kTwoByteIntegers) {
    format_ = Format::kTwoBytes;
    for (const float value : matrix.values()) two_bytes_.push_back(Quantize(value, kTwoByteLevels));
  } else {
    format_ = Format::kOneByte;
    for (const float value : matrix.values()) bytes_.push_back(Quantize(value, kByteLevels));
  }
}

int CompressedMatrix::Quantize(float value, int levels) const {
  const float position = std::clamp((value - min_) / range_, 0.0F, 1.0F);
  return static_cast<int>(position * static_cast<float>(levels) + 0.499);
}

// The extremes and the quartiles of each column, made strictly increasing.
void CompressedMatrix::ChooseKnots(Matrix matrix) {
  SortColumns(matrix);
  const int quarter = rows_ / 4;
  const std::array<int, 4> ranks =
      rows_ < 5 ? std::array{0, 1, 2, 3} : std::array{0, quarter, 3 * quarter, rows_ - 1};
  knots_.resize(cols_);
  for (int col = 0; col < cols_; ++col) {
    int lowest = 0;
    for (int k = 0; k < 4; ++k) {
      const int code = ranks[k] < rows_ ? Quantize(matrix(ranks[k], col), kTwoByteLevels) : 0;
      knots_[col][k] = std::clamp(code, lowest, kTwoByteLevels - 3 + k);
      lowest = knots_[col][k] + 1;
    }
  }
}

Matrix CompressedMatrix::KnotValues() const {
  const float step = range_ * 1.52590218966964e-05F;
  Matrix values(4, cols_);
  for (int col = 0; col < cols_; ++col) {
    for (int k = 0; k < 4; ++k) values(k, col) = min_ + step * static_cast<float>(knots_[col][k]);
  }
  return values;
}

void CompressedMatrix::CompressColumns(const Matrix& matrix) {
  ChooseKnots(matrix);
  const Matrix knots = KnotValues();
  std::vector<uint8_t> bytes(matrix.values().size());
  std::vector<int> codes(cols_);
  const size_t rows = rows_;
  for (int row = 0; row < rows_; ++row) {
    EncodeRow(knots, matrix.Row(row), codes);
    for (size_t col = 0; col < codes.size(); ++col) bytes[col * rows + row] = codes[col];
  }
  bytes_ = std::move(bytes);
}

Matrix CompressedMatrix::Decompress() const {
  Matrix matrix(rows_, cols_);
  DecompressInto(matrix.values());
  return matrix;
}

void CompressedMatrix::DecompressInto(std::span<float> values) const {
  const size_t rows = rows_;
  const size_t cols = cols_;
  JEBENA_CHECK(values.size() == rows * cols);
  if (format_ == Format::kTwoBytes) {
    DecodeEvenly(two_bytes_, min_, range_, kTwoByteLevels, values);
  } else if (format_ == Format::kOneByte) {
    DecodeEvenly(bytes_, min_, range_, kByteLevels, values);
  } else {
    const Matrix knots = KnotValues();
    for (size_t row = 0; row < rows; ++row) {
      const std::span<float> decoded = values.subspan(row * cols, cols);
      for (size_t col = 0; col < cols; ++col) decoded[col] = bytes_[col * rows + row];
      DecodeRow(knots, decoded);
    }
  }
}

void CompressedMatrix::Scale(float factor) {
  min_ *= factor;
  range_ *= factor;
}

CompressedMatrix CompressedMatrix::SelectRows(std::span<const int> rows) const {
  for (const int row : rows) JEBENA_CHECK(row >= 0 && row < rows_);
  CompressedMatrix piece;
  if (rows.empty()) return piece;
  piece.format_ = format_;
  piece.min_ = min_;
  piece.range_ = range_;
  piece.rows_ = Size(rows);
  piece.cols_ = cols_;
  piece.knots_ = knots_;
  if (format_ == Format::kTwoBytes) {
    piece.two_bytes_ = CopyRows(two_bytes_, rows, cols_);
  } else if (format_ == Format::kOneByte) {
    piece.bytes_ = CopyRows(bytes_, rows, cols_);
  } else {
    piece.bytes_.resize(rows.size() * cols_);
    auto copy = piece.bytes_.begin();
    for (auto column = bytes_.begin(); column != bytes_.end(); column += rows_) {
      for (const int row : rows) *copy++ = column[row];
    }
    if (piece.rows_ < kFewRows) {
      return CompressedMatrix(piece.Decompress(), CompressionMethod::kTwoBytes);
    }
  }
  return piece;
}

CompressedMatrix CompressedMatrix::Read(Reader& reader) {
  CompressedMatrix matrix;
  const std::string token = reader.Token();
  if (token != "CM" && token != "CM2" && token != "CM3") {
    Require(reader.PeekItem() != Input::kEnd, "the data ends too early");
    throw Error("expected a matrix, found {}", Quote(token));
  }
  matrix.min_ = reader.Raw<float>();
  matrix.range_ = reader.Raw<float>();
  matrix.rows_ = reader.Raw<int32_t>();
  matrix.cols_ = reader.Raw<int32_t>();
  if (matrix.cols_ == 0) return {};
  Require(matrix.rows_ >= 0 && matrix.cols_ > 0, "a matrix cannot be {} x {}", matrix.rows_,
          matrix.cols_);
  RequireColsWithinLimit(matrix.cols_);
  const int64_t count = int64_t{matrix.rows_} * matrix.cols_;
  if (token == "CM2") {
    matrix.format_ = Format::kTwoBytes;
    matrix.two_bytes_ = reader.RawArray<uint16_t>(count);
    return matrix;
  }
  if (token == "CM") matrix.knots_ = reader.RawArray<Knots>(matrix.cols_);
  if (token == "CM3") matrix.format_ = Format::kOneByte;
  matrix.bytes_ = reader.RawArray<uint8_t>(count);
  return matrix;
}

void CompressedMatrix::Write(Writer& writer) const {
  JEBENA_CHECK(writer.binary());
  writer.Token(format_ == Format::kColumnKnots ? "CM"
               : format_ == Format::kTwoBytes  ? "CM2"
                                               : "CM3");
  writer.Raw(min_);
  writer.Raw(range_);
  writer.Raw(rows_);
  writer.Raw(cols_);
  writer.RawArray<Knots>(knots_);
  writer.RawArray<uint8_t>(bytes_);
  writer.RawArray<uint16_t>(two_bytes_);
}

}  // namespace jebena
