// Each conversion between float and double below is part of the format.
#include "matrix/compressed-matrix.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"
#include "base/limits.h"
#include "base/text.h"

namespace jebena {
namespace {

constexpr int kByteLevels = 255;
constexpr int kTwoByteLevels = 65535;
constexpr int kFewRows = 8;

// A CM byte lies on one of three straight segments between a column's knots.
constexpr std::array<int, 3> kSegmentBase = {0, 64, 192};
constexpr std::array<int, 3> kSegmentWidth = {64, 128, 63};

uint8_t EncodeByte(const std::array<float, 4>& knots, float value) {
  const int k = value < knots[1] ? 0 : value < knots[2] ? 1 : 2;
  const auto width = static_cast<float>(kSegmentWidth[k]);
  const float position = (value - knots[k]) / (knots[k + 1] - knots[k]) * width;
  // Knots that round to one float give NaN, which fmax turns into 0.
  return kSegmentBase[k] + static_cast<int>(std::fmin(std::fmax(position + 0.5, 0.0), width));
}

float DecodeByte(const std::array<float, 4>& knots, int byte) {
  constexpr std::array<double, 3> kStep = {1.0 / kSegmentWidth[0], 1.0 / kSegmentWidth[1],
                                           1.0 / kSegmentWidth[2]};
  const int k = static_cast<int>(byte > kSegmentBase[1]) + static_cast<int>(byte > kSegmentBase[2]);
  const float rise = (knots[k + 1] - knots[k]) * static_cast<float>(byte - kSegmentBase[k]);
  return static_cast<float>(knots[k] + rise * kStep[k]);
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
  for (const int row : rows) {
    const std::span<const Code> source = std::span(codes).subspan(row * cols, cols);
    copy.insert(copy.end(), source.begin(), source.end());
  }
  return copy;
}

struct ValueRange {
  float min;
  float range;
};

ValueRange ChooseRange(const Matrix& matrix, CompressionMethod method) {
  if (method == CompressionMethod::kTwoByteIntegers) return {-32768, kTwoByteLevels};
  if (method == CompressionMethod::kOneByteIntegers) return {0, kByteLevels};
  if (method == CompressionMethod::kOneByteZeroToOne) return {0, 1};
  const auto [low, high] = std::minmax_element(matrix.values().begin(), matrix.values().end());
  const float max = *low == *high ? *low + (1 + std::abs(*low)) : *high;
  if (!std::isfinite(max - *low)) throw ItemError("the values are too far apart to compress");
  return {*low, max - *low};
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
  const ValueRange values = ChooseRange(matrix, method);
  min_ = values.min;
  range_ = values.range;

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

// The extremes and the quartiles, made strictly increasing. Reorders `column`.
CompressedMatrix::Knots CompressedMatrix::ChooseKnots(std::vector<float>& column) const {
  const int quarter = rows_ / 4;
  const std::array<int, 4> ranks =
      rows_ < 5 ? std::array{0, 1, 2, 3} : std::array{0, quarter, 3 * quarter, rows_ - 1};
  Knots knots{};
  for (int k = 0; k < 4; ++k) {
    int code = 0;
    if (ranks[k] < rows_) {
      const auto unsorted = column.begin() + (k == 0 ? 0 : ranks[k - 1] + 1);
      std::nth_element(unsorted, column.begin() + ranks[k], column.end());
      code = Quantize(column[ranks[k]], kTwoByteLevels);
    }
    knots[k] = std::min(k == 0 ? code : std::max(code, knots[k - 1] + 1), kTwoByteLevels - 3 + k);
  }
  return knots;
}

std::array<float, 4> CompressedMatrix::KnotValues(const Knots& knots) const {
  const float step = range_ * 1.52590218966964e-05F;
  std::array<float, 4> values{};
  for (int k = 0; k < 4; ++k) values[k] = min_ + step * static_cast<float>(knots[k]);
  return values;
}

void CompressedMatrix::CompressColumns(const Matrix& matrix) {
  bytes_.reserve(matrix.values().size());
  std::vector<float> column(rows_);
  for (int col = 0; col < cols_; ++col) {
    for (int row = 0; row < rows_; ++row) column[row] = matrix(row, col);
    const std::array<float, 4> knots = KnotValues(knots_.emplace_back(ChooseKnots(column)));
    for (int row = 0; row < rows_; ++row) bytes_.push_back(EncodeByte(knots, matrix(row, col)));
  }
}

Matrix CompressedMatrix::Decompress() const {
  Matrix matrix(rows_, cols_);
  if (format_ == Format::kTwoBytes) {
    DecodeEvenly(two_bytes_, min_, range_, kTwoByteLevels, matrix.values());
  } else if (format_ == Format::kOneByte) {
    DecodeEvenly(bytes_, min_, range_, kByteLevels, matrix.values());
  } else {
    auto byte = bytes_.begin();
    for (int col = 0; col < cols_; ++col) {
      const std::array<float, 4> knots = KnotValues(knots_[col]);
      for (int row = 0; row < rows_; ++row) matrix(row, col) = DecodeByte(knots, *byte++);
    }
  }
  return matrix;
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
    piece.bytes_.reserve(rows.size() * cols_);
    for (size_t column = 0; column < bytes_.size(); column += rows_) {
      for (const int row : rows) piece.bytes_.push_back(bytes_[column + row]);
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
  Require(token == "CM" || token == "CM2" || token == "CM3", "expected a matrix, found {}",
          Quote(token));
  matrix.min_ = reader.Raw<float>();
  matrix.range_ = reader.Raw<float>();
  matrix.rows_ = reader.Raw<int32_t>();
  matrix.cols_ = reader.Raw<int32_t>();
  if (matrix.cols_ == 0) return {};
  Require(matrix.rows_ >= 0 && matrix.cols_ > 0, "a matrix cannot be {} x {}", matrix.rows_,
          matrix.cols_);
  Require(matrix.cols_ <= kMaxDim, "the matrix has {} columns; the limit is {}", matrix.cols_,
          kMaxDim);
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
