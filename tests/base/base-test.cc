#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/integers.h"
#include "base/options.h"
#include "base/pages.h"
#include "base/random.h"
#include "base/read-ahead.h"
#include "base/text.h"

namespace jebena {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StrEq;
using testing::ThrowsMessage;

TEST(Error, GathersContextAndKeepsItsKind) {
  const auto fail = [] {
    WithContext("file", [] { WithContext("key", [] { throw ItemError("cause {}", 1); }); });
  };
  EXPECT_THAT(fail, ThrowsMessage<ItemError>(StrEq("file: key: cause 1")));
}

TEST(Integers, DivisionRoundsTowardMinusInfinity) {
  for (int value = -7; value <= 7; ++value) {
    EXPECT_EQ(FloorDivide(value, 3), std::floor(value / 3.0));
    EXPECT_EQ(3 * FloorDivide(value, 3) + FloorModulo(value, 3), value);
  }
}

TEST(Text, ANumberIsTheWholeText) {
  EXPECT_EQ(TryParse<int>("+12"), 12);
  EXPECT_EQ(TryParse<float>("-.5e1"), -5.0F);
  EXPECT_EQ(TryParse<float>("1e-60"), 0.0F);
  for (const char* text : {"", "+", "+-1", "1.0", "1 ", "0x10", "2147483648"}) {
    EXPECT_EQ(TryParse<int>(text), std::nullopt) << text;
  }
  EXPECT_EQ(TryParse<float>("1e60"), std::nullopt);
}

TEST(Text, SplitKeepsEmptyPiecesAndWordsDoesNot) {
  EXPECT_THAT(Split(",a,,b", ','), ElementsAre("", "a", "", "b"));
  EXPECT_THAT(Words(" a\t b\r\n"), ElementsAre("a", "b"));
}

TEST(Text, StarStandsForAnyRun) {
  EXPECT_TRUE(MatchesPattern("tdnn3.affine", "tdnn*.a*e"));
  EXPECT_TRUE(MatchesPattern("", "*"));
  EXPECT_FALSE(MatchesPattern("aba", "ab*ba"));
}

TEST(Text, QuotingSuitsMessagesAndShells) {
  EXPECT_EQ(Quote("a\nb"), R"("a\x0ab")");
  EXPECT_EQ(Quote("ሰላም 語 é𝄞"), R"("ሰላም 語 é𝄞")");
  EXPECT_EQ(Quote("a\u00ad\u200f\u3000\xe9 \xc3"), R"("a<U+00AD><U+200F><U+3000>\xe9 \xc3")");
  EXPECT_EQ(Quote(std::string(199, 'a') + "語"), '"' + std::string(199, 'a') + "...\"");
  EXPECT_EQ(ShellQuote("ark,t:-"), "ark,t:-");
  EXPECT_EQ(ShellQuote("a b|"), "'a b|'");
  EXPECT_EQ(ShellQuote("it's"), R"("it's")");
  EXPECT_EQ(ShellQuote("it's $1"), R"('it'\''s $1')");
}

TEST(Options, NamesIgnoreCaseAndUnderscoresAndValuesAreChecked) {
  int count = 1;
  bool flag = false;
  Options options;
  options.Bind("the-count", count, "");
  options.Bind("flag", flag, "");
  const auto set = [&](const char* text) { options.Set(OptionSetting::Parse(text)); };
  set("--The_Count= -3 ");
  set("--flag");
  EXPECT_EQ(count, -3);
  EXPECT_TRUE(flag);
  EXPECT_THAT([&] { set("--flag="); }, ThrowsMessage<Error>(HasSubstr("true or false")));
  EXPECT_THAT([&] { set("--the-count"); }, ThrowsMessage<Error>(HasSubstr("needs a value")));
}

// The first known answer of Random123, by the authors of Philox.
TEST(Random, IsPhilox) {
  EXPECT_THAT(PhiloxBlock(0, 0), ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
}

TEST(Random, GaussiansHaveMeanZeroAndVarianceOne) {
  constexpr int kCount = 100000;
  Random random(1);
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kCount; ++i) {
    const double value = random.Gaussian();
    sum += value;
    squares += value * value;
  }
  EXPECT_NEAR(sum / kCount, 0, 0.015);
  EXPECT_NEAR(squares / kCount, 1, 0.02);
}

TEST(Random, EveryOrderIsEquallyLikely) {
  Random random(2);
  std::map<std::vector<int>, int> counts;
  for (int i = 0; i < 6000; ++i) {
    std::vector<int> items = {0, 1, 2};
    random.Shuffle(items);
    ++counts[items];
  }
  EXPECT_EQ(counts.size(), 6);
  for (const auto& entry : counts) EXPECT_NEAR(entry.second, 1000, 120);
}

TEST(Pages, ReleasingLeavesTheNeighboursAlone) {
  for (const int count : {0, 5, 1023, 1024, 50001}) {
    std::vector<float> values(count + 6000, 1);
    ZeroAndRelease(std::span(values).subspan(3000, count));
    for (int i = 0; i < Size(values); ++i) ASSERT_EQ(values[i], i < 3000 || i >= 3000 + count);
  }
}

TEST(ReadAhead, AnErrorComesAfterTheItemsBeforeIt) {
  int next = 0;
  const auto count = [&]() -> std::optional<int> {
    Require(next < 100, "broken");
    return next++;
  };
  ReadAhead<int> items(count, [] {});
  for (int i = 0; i < 100; ++i) ASSERT_EQ(items.Next(), i);
  EXPECT_THROW(items.Next(), Error);
}

}  // namespace
}  // namespace jebena
