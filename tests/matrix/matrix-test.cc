#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/random.h"
#include "io/storage-checks.h"
#include "matrix/general-matrix.h"
#include "matrix/matrix-codec.h"
#include "matrix/posterior.h"

namespace jebena {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;
using testing::ThrowsMessage;

// Eighths, which text keeps exactly.
Matrix RandomMatrix(Random& random, int rows, int cols) {
  Matrix matrix(rows, cols);
  for (float& value : matrix.values()) value = static_cast<float>(random.Integer(-800, 800)) / 8;
  return matrix;
}

Posterior RandomPosterior(Random& random, int frames) {
  Posterior posterior;
  while (posterior.frames() < frames) {
    std::vector<SparseElement> pairs(random.Integer(0, 3));
    for (auto& pair : pairs)
      pair = {random.Integer(0, 4), static_cast<float>(random.Integer(0, 8)) / 8};
    posterior.AppendFrame(pairs);
  }
  return posterior;
}

template <class T>
void ExpectSoundStorage(const T& value) {
  EXPECT_EQ(Loaded<T>(Stored(value, Encoding::kText)), value);
  EXPECT_EQ(Loaded<T>(Stored(value, Encoding::kBinary)), value);
  ExpectEveryTruncationFails(value);
}

TEST(Storage, ObjectsComeBackWholeOrNotAtAll) {
  Random random(1);
  for (int rows = 1; rows <= 4; ++rows) {
    const Matrix matrix = RandomMatrix(random, rows, random.Integer(1, 4));
    ExpectSoundStorage(matrix);
    ExpectSoundStorage(DoubleMatrix(matrix));
    ExpectSoundStorage(Vector(matrix.values().begin(), matrix.values().end()));
    ExpectSoundStorage(RandomPosterior(random, rows));
    ExpectSoundStorage(GeneralMatrix(RandomPosterior(random, rows).ToSparse(5)));
  }
  ExpectSoundStorage(Matrix());
  ExpectSoundStorage(Posterior());
  for (int method = 1; method <= 7; ++method) {
    const GeneralMatrix compressed(
        CompressedMatrix(RandomMatrix(random, 9, 2), ToCompressionMethod(method)));
    EXPECT_EQ(Loaded<GeneralMatrix>(Stored(compressed, Encoding::kBinary)), compressed);
    ExpectEveryTruncationFails(compressed);
  }
}

TEST(Storage, FloatsAndDoublesStandForEachOther) {
  const Matrix matrix(1, 2, {0.5, -3});
  EXPECT_EQ(Loaded<Matrix>(Stored(DoubleMatrix(matrix), Encoding::kBinary)), matrix);
  EXPECT_EQ(Loaded<DoubleMatrix>(Stored(matrix, Encoding::kBinary)), DoubleMatrix(matrix));
}

TEST(Storage, TextMatricesMayBeLaidOutFreely) {
  for (const char* text : {"[ 1 2; 3 4]", "\n[\r\n 1\t2\r\n\r\n +3 4e0\r\n]"}) {
    EXPECT_EQ(Loaded<Matrix>(text), Matrix(2, 2, {1, 2, 3, 4})) << text;
  }
  EXPECT_THAT([] { Loaded<Matrix>("[ 1 2\n 3\n 4 5 ]"); },
              ThrowsMessage<Error>(HasSubstr(":2: row 1 of the matrix has 1 values")));
}

TEST(Storage, RangesIncludeBothEndsAndMayPassTheLastRowByThree) {
  const Matrix matrix(3, 2, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(Codec<Matrix>::Cut(matrix, "1:5,1:1"), Matrix(2, 1, {4, 6}));
  EXPECT_EQ(Codec<Matrix>::Cut(matrix, ":,0:0"), Matrix(3, 1, {1, 3, 5}));
  for (const char* range : {"1:6", "3:3", "-1:1", "2:1", ":,0:2", "1", ""}) {
    EXPECT_THROW(Codec<Matrix>::Cut(matrix, range), Error) << range;
  }
}

TEST(Compression, AWorkedExampleHasKaldisBytes) {
  const GeneralMatrix matrix(CompressedMatrix(Matrix(2, 2, {1, 2, 3, 5})));
  EXPECT_EQ(Stored(matrix, Encoding::kBinary),
            "\0BCM2 \0\0\x80\x3f\0\0\x80\x40\2\0\0\0\2\0\0\0\0\0\0\x40\xff\x7f\xff\xff"s);
}

TEST(Compression, KnotsAreTheExtremesAndQuartilesOfEachColumn) {
  constexpr size_t kHeaderBytes = 21;
  Random random(2);
  for (int rows = 5; rows <= 140; ++rows) {
    // From 0 to 65535 in all, so that a whole number is its own code.
    Matrix matrix(rows, 6);
    std::vector<int> sorted(rows);
    for (int row = 0; row < rows; ++row) sorted[row] = row + 1 == rows ? 65535 : 400 * row;
    for (int col = 0; col < matrix.cols(); ++col) {
      std::vector<int> column = sorted;
      random.Shuffle(column);
      for (int row = 0; row < rows; ++row) matrix(row, col) = static_cast<float>(column[row]);
    }
    const std::string bytes =
        Stored(GeneralMatrix(CompressedMatrix(matrix, CompressionMethod::kSpeechFeatures)),
               Encoding::kBinary);
    for (int col = 0; col < matrix.cols(); ++col) {
      std::array<uint16_t, 4> knots{};
      std::memcpy(knots.data(), &bytes[kHeaderBytes + col * sizeof(knots)], sizeof(knots));
      ASSERT_THAT(knots, ElementsAre(0, sorted[rows / 4], sorted[rows / 4 * 3], 65535)) << rows;
    }
  }
}

TEST(Compression, TheErrorIsAtMostHalfAStep) {
  Random random(3);
  const std::pair<CompressionMethod, float> fewest_steps[] = {
      {CompressionMethod::kSpeechFeatures, 63},
      {CompressionMethod::kTwoBytes, 65535},
      {CompressionMethod::kOneByte, 255}};
  for (int rows = 1; rows <= 40; ++rows) {
    const Matrix matrix = RandomMatrix(random, rows, random.Integer(1, 9));
    for (const auto& method : fewest_steps) {
      const Matrix decoded = CompressedMatrix(matrix, method.first).Decompress();
      const float bound = 0.51F * 200 / method.second;
      for (size_t i = 0; i < matrix.values().size(); ++i) {
        ASSERT_NEAR(decoded.values()[i], matrix.values()[i], bound);
      }
    }
  }
}

TEST(Compression, SelectingRowsLosesNothingMore) {
  Random random(4);
  const std::vector<int> rows = {0, 0, 0, 1, 2, 7, 19, 19};
  for (int method = 1; method <= 7; ++method) {
    const GeneralMatrix matrix(
        CompressedMatrix(RandomMatrix(random, 20, 5), ToCompressionMethod(method)));
    EXPECT_EQ(matrix.SelectRows(rows).ToDense(),
              GeneralMatrix(matrix.ToDense()).SelectRows(rows).ToDense());
  }
}

TEST(GeneralMatrix, EveryFormScalesAndStacks) {
  const Matrix dense(2, 2, {0, 1, 1, 0});
  std::vector<GeneralMatrix> forms = {
      GeneralMatrix(dense), GeneralMatrix(CompressedMatrix(dense)),
      GeneralMatrix(Posterior::FromAlignment(std::array{1, 0}).ToSparse(2))};
  std::vector<const GeneralMatrix*> parts;
  for (GeneralMatrix& form : forms) {
    form.Scale(-2);
    parts.push_back(&form);
  }
  const Matrix stack = StackRows(parts).ToDense();
  EXPECT_THAT(Vector(stack.values().begin(), stack.values().end()),
              Pointwise(FloatNear(1e-6), {0, -2, -2, 0, 0, -2, -2, 0, 0, -2, -2, 0}));
  EXPECT_NE(StackRows(std::array{parts[2], parts[2]}).sparse(), nullptr);
}

TEST(Posterior, SparseRowsAreSortedAndSummedWithoutZeros) {
  const SparseMatrix matrix = Loaded<Posterior>("[ 3 0.25 1 1 2 0 3 0.5 ] [ ]\n").ToSparse(4);
  EXPECT_THAT(std::vector(matrix.Row(0).begin(), matrix.Row(0).end()),
              ElementsAre(SparseElement{1, 1}, SparseElement{3, 0.75}));
  EXPECT_TRUE(matrix.Row(1).empty());
}

TEST(Posterior, BrokenTextNamesItsFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"[ 1 ]\n", "no weight"}, {"[ 1 1\n]\n", "ends before the ]"}, {"1 2\n", "ali-to-post"}};
  for (const auto& broken : cases) {
    EXPECT_THAT([&] { Loaded<Posterior>(broken.first); },
                ThrowsMessage<Error>(HasSubstr(broken.second)));
  }
}

}  // namespace
}  // namespace jebena
