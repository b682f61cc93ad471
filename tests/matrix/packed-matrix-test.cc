#include "matrix/packed-matrix.h"

#include <gmock/gmock.h>

#include <string>

#include "io/storage-checks.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(PackedMatrix, TextHasOneLinePerRow) {
  EXPECT_EQ(Stored(PackedMatrix(2, {1, 2, 3}), Encoding::kText), "[\n1 \n2 3 ]\n");
  EXPECT_EQ(Stored(PackedMatrix(), Encoding::kText), "[ ]\n");
  EXPECT_EQ(Loaded<PackedMatrix>("[ ]\n").rows(), 0);
}

TEST(PackedMatrix, FloatsAndDoublesStandForEachOther) {
  for (const Encoding encoding : {Encoding::kText, Encoding::kBinary}) {
    const auto floats = Loaded<PackedMatrix>(Stored(DoublePackedMatrix(2, {1, 2, 3}), encoding));
    const auto doubles = Loaded<DoublePackedMatrix>(Stored(floats, encoding));
    EXPECT_THAT(DoubleVector(doubles.Row(1).begin(), doubles.Row(1).end()), ElementsAre(2, 3));
  }
}

TEST(PackedMatrix, EveryTruncationFails) { ExpectEveryTruncationFails(PackedMatrix(3)); }

TEST(PackedMatrix, TooManyRowsAreRefused) {
  EXPECT_THAT([] { Loaded<PackedMatrix>("\0BFP \4\0\0\1\0"s); },
              ThrowsMessage<Error>(HasSubstr("65536 rows; the limit is 32768")));
}

}  // namespace
}  // namespace jebena
