#include "matrix/matrix-codec.h"

#include "base/integers.h"
#include "base/log.h"
#include "base/text.h"
#include "matrix/compressed-matrix.h"
#include "matrix/streamed-matrix.h"

namespace jebena {
namespace {

template <class T>
constexpr char kTypeLetter = std::is_same_v<T, float> ? 'F' : 'D';

// Reads a binary token such as FM or DV, and returns its first letter.
char ReadTypeToken(Reader& reader, char shape, std::string_view what) {
  const std::string token = reader.Token();
  if (token.size() != 2 || (token[0] != 'F' && token[0] != 'D') || token[1] != shape) {
    if (reader.PeekItem() == Input::kEnd) throw Error("the data ends too early");
    throw Error("expected {}, found {}", what, Quote(token));
  }
  return token[0];
}

template <class T>
std::vector<T> ReadBinaryValues(Reader& reader, char type_letter, int64_t count) {
  if (type_letter == kTypeLetter<T>) return reader.RawArray<T>(count);
  const auto stored = reader.RawArray<std::conditional_t<sizeof(T) == 4, double, float>>(count);
  return {stored.begin(), stored.end()};
}

template <class T>
T ReadNumber(Reader& reader) {
  return static_cast<T>(std::is_same_v<T, float> ? reader.Float() : reader.Double());
}

template <class T>
void WriteTextValues(Writer& writer, std::span<const T> values) {
  for (const T value : values) writer.Double(value);
}

template <class T, class Function>
void WriteRows(Writer& writer, int rows, int cols, const Function& next_rows) {
  if (writer.binary()) {
    writer.Token(std::string{kTypeLetter<T>, 'M'});
    writer.Int(rows);
    writer.Int(rows == 0 ? 0 : cols);
  } else {
    writer.Bytes(rows == 0 ? " [ " : " [");
  }
  for (int64_t left = int64_t{rows} * cols; left > 0;) {
    const std::span<const T> values = next_rows();
    left -= std::ssize(values);
    if (writer.binary()) writer.RawArray(values);
    for (size_t start = 0; !writer.binary() && start < values.size(); start += cols) {
      writer.Bytes("\n  ");
      WriteTextValues(writer, values.subspan(start, cols));
    }
  }
  if (!writer.binary()) writer.Bytes("]\n");
}

void RequireShape(int rows, int cols) {
  RequireColsWithinLimit(cols);
  Require(cols > 0 || rows == 0, "the matrix has {} rows and no columns", rows);
}

void ExpectOpeningBracket(Reader& reader, std::string_view what) {
  if (!reader.AcceptSymbol('[')) {
    throw Error("expected [ to open {}, found {}", what, Quote(reader.Word()));
  }
}

template <class T>
BasicMatrix<T> ReadTextMatrix(Reader& reader) {
  ExpectOpeningBracket(reader, "a matrix");
  std::vector<T> values;
  int rows = 0;
  size_t cols = 0;
  for (bool closed = false; !closed;) {
    const size_t before = values.size();
    reader.SkipSpace();
    Require(reader.PeekItem() != Input::kEnd, "the data ends before the ] of a matrix");
    while (!reader.AcceptLineEnd() && !reader.AcceptSymbol(';') &&
           !(closed = reader.AcceptSymbol(']'))) {
      values.push_back(ReadNumber<T>(reader));
    }
    const size_t length = values.size() - before;
    if (length == 0) continue;
    if (rows == 0) cols = length;
    Require(length == cols, "row {} of the matrix has {} values, and row 0 has {}", rows, length,
            cols);
    ++rows;
  }
  RequireColsWithinLimit(cols);
  return {rows, static_cast<int>(cols), std::move(values)};
}

// Line ends mean nothing here: the number of values tells the number of rows.
template <class T>
BasicPackedMatrix<T> ReadTextPackedMatrix(Reader& reader) {
  ExpectOpeningBracket(reader, "a packed matrix");
  std::vector<T> values;
  int rows = 0;
  while (!reader.AcceptSymbol(']')) {
    Require(reader.PeekItem() != Input::kEnd, "the data ends before the ] of a packed matrix");
    if (Size(values) == PackedSize(rows)) RequirePackable(++rows);
    values.push_back(ReadNumber<T>(reader));
  }
  Require(Size(values) == PackedSize(rows), "{} values do not fill a triangle", values.size());
  return {rows, std::move(values)};
}

struct Span {
  int first;
  int count;
};

// The last index may pass the end by `slack`, since segment times are rounded to frames.
Span ParseSpan(std::string_view text, int size, int slack, std::string_view unit) {
  if (text == ":") return {0, size};
  const std::vector<int> ends = ParseList<int>(text, ':');
  Require(ends.size() == 2, "expected first:last");
  Require(0 <= ends[0] && ends[0] <= ends[1] && ends[0] < size && ends[1] - slack < size,
          "there are only {} {}", size, unit);
  if (ends[1] >= size) Warn("The range [{}] is cut to the {} {} that exist", text, size, unit);
  return {ends[0], std::min(ends[1], size - 1) - ends[0] + 1};
}

constexpr int kRowSlack = 3;

}  // namespace

template <std::floating_point T>
BasicMatrix<T> Codec<BasicMatrix<T>>::Read(Reader& reader) {
  if (!reader.binary()) return ReadTextMatrix<T>(reader);
  if (reader.PeekItem() == 'C') {
    return static_cast<BasicMatrix<T>>(CompressedMatrix::Read(reader).Decompress());
  }
  const char type_letter = ReadTypeToken(reader, 'M', "a matrix");
  const int rows = reader.Count();
  const int cols = reader.Count();
  RequireShape(rows, cols);
  return {rows, cols, ReadBinaryValues<T>(reader, type_letter, int64_t{rows} * cols)};
}

template <std::floating_point T>
void Codec<BasicMatrix<T>>::Write(Writer& writer, const BasicMatrix<T>& matrix) {
  WriteRows<T>(writer, matrix.empty() ? 0 : matrix.rows(), matrix.cols(),
               [&] { return matrix.values(); });
}

void Codec<StreamedMatrix>::Write(Writer& writer, const StreamedMatrix& matrix) {
  WriteRows<float>(writer, matrix.rows, matrix.cols, matrix.next_rows);
}

template <std::floating_point T>
BasicMatrix<T> Codec<BasicMatrix<T>>::ReadNumpy(Reader& reader) {
  auto [shape, values] = ReadNpy<T>(reader, 2);
  RequireShape(shape[0], shape[1]);
  return {shape[0], shape[1], std::move(values)};
}

template <std::floating_point T>
void Codec<BasicMatrix<T>>::WriteNumpy(Writer& writer, const BasicMatrix<T>& matrix) {
  WriteNpyHeader<T>(writer, {matrix.rows(), matrix.cols()});
  writer.RawArray(matrix.values());
}

void Codec<StreamedMatrix>::WriteNumpy(Writer& writer, const StreamedMatrix& matrix) {
  WriteNpyHeader<float>(writer, {matrix.rows, matrix.cols});
  for (int64_t left = int64_t{matrix.rows} * matrix.cols; left > 0;) {
    const std::span<const float> values = matrix.next_rows();
    writer.RawArray(values);
    left -= std::ssize(values);
  }
}

template <std::floating_point T>
BasicMatrix<T> Codec<BasicMatrix<T>>::Cut(const BasicMatrix<T>& matrix, std::string_view range) {
  return WithContext(fmt::format("range [{}]", range), [&] {
    const std::vector<std::string_view> axes = Split(range, ',');
    Require(axes.size() <= 2, "expected rows, or rows and columns");
    const Span rows = ParseSpan(axes[0], matrix.rows(), kRowSlack, "rows");
    const Span cols = ParseSpan(axes.size() == 2 ? axes[1] : ":", matrix.cols(), 0, "columns");
    return matrix.Block(rows.first, rows.count, cols.first, cols.count);
  });
}

template <std::floating_point T>
std::vector<T> Codec<std::vector<T>>::Read(Reader& reader) {
  if (reader.binary()) {
    const char type_letter = ReadTypeToken(reader, 'V', "a vector");
    return ReadBinaryValues<T>(reader, type_letter, reader.Count());
  }
  ExpectOpeningBracket(reader, "a vector");
  std::vector<T> values;
  while (!reader.AcceptLineEnd()) {
    if (reader.AcceptSymbol(']')) return values;
    values.push_back(ReadNumber<T>(reader));
  }
  throw Error("the line ends before the ] of a vector (is this a matrix?)");
}

template <std::floating_point T>
void Codec<std::vector<T>>::Write(Writer& writer, const std::vector<T>& vector) {
  if (writer.binary()) {
    writer.Token(std::string{kTypeLetter<T>, 'V'});
    writer.Int(Size(vector));
    writer.RawArray<T>(vector);
    return;
  }
  writer.Bytes(" [ ");
  WriteTextValues<T>(writer, vector);
  writer.Bytes("]\n");
}

template <std::floating_point T>
std::vector<T> Codec<std::vector<T>>::ReadNumpy(Reader& reader) {
  return ReadNpy<T>(reader, 1).values;
}

template <std::floating_point T>
void Codec<std::vector<T>>::WriteNumpy(Writer& writer, const std::vector<T>& vector) {
  WriteNpyHeader<T>(writer, {Size(vector)});
  writer.RawArray<T>(vector);
}

template <std::floating_point T>
std::vector<T> Codec<std::vector<T>>::Cut(const std::vector<T>& vector, std::string_view range) {
  const Span span = WithContext(fmt::format("range [{}]", range), [&] {
    return ParseSpan(range, Size(vector), kRowSlack, "elements");
  });
  return {vector.begin() + span.first, vector.begin() + span.first + span.count};
}

template <std::floating_point T>
BasicPackedMatrix<T> Codec<BasicPackedMatrix<T>>::Read(Reader& reader) {
  if (!reader.binary()) return ReadTextPackedMatrix<T>(reader);
  const char type_letter = ReadTypeToken(reader, 'P', "a packed matrix");
  const int rows = reader.Count();
  RequirePackable(rows);
  return {rows, ReadBinaryValues<T>(reader, type_letter, PackedSize(rows))};
}

template <std::floating_point T>
void Codec<BasicPackedMatrix<T>>::Write(Writer& writer, const BasicPackedMatrix<T>& matrix) {
  if (writer.binary()) {
    writer.Token(std::string{kTypeLetter<T>, 'P'});
    writer.Int(matrix.rows());
    writer.RawArray(matrix.values());
    return;
  }
  writer.Bytes(matrix.rows() == 0 ? "[ " : "[");
  for (int row = 0; row < matrix.rows(); ++row) {
    writer.Bytes("\n");
    WriteTextValues(writer, matrix.Row(row));
  }
  writer.Bytes("]\n");
}

template struct Codec<Matrix>;
template struct Codec<DoubleMatrix>;
template struct Codec<Vector>;
template struct Codec<DoubleVector>;
template struct Codec<PackedMatrix>;
template struct Codec<DoublePackedMatrix>;

}  // namespace jebena
