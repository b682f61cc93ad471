#include <gmock/gmock.h>

#include <algorithm>

#include "base/random.h"
#include "io/storage-checks.h"
#include "io/table-lookup.h"
#include "io/table-writer.h"

namespace jebena {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Pointee;
using testing::ThrowsMessage;

using Ids = std::vector<int>;
using Entries = std::vector<std::pair<std::string, Ids>>;

// Sorted by key. Some entries are empty, and some are longer than the buffers.
Entries RandomEntries(Random& random) {
  Entries entries;
  for (int i = 10; i < 30; ++i) {
    Ids ids(random.Chance(0.15) ? random.Integer(10000, 30000) : random.Integer(0, 5));
    for (int& id : ids) id = static_cast<int>(random.Word());
    entries.emplace_back("key" + std::to_string(i), ids);
  }
  return entries;
}

void WriteAll(const std::string& specifier, const Entries& entries) {
  TableWriter<Ids> writer(specifier);
  for (const auto& entry : entries) writer.Write(entry.first, entry.second);
  writer.Commit();
}

Entries ReadAll(const std::string& specifier) {
  Entries entries;
  TableReader<Ids> reader(specifier);
  while (auto entry = reader.Next()) entries.emplace_back(entry->key, entry->value);
  return entries;
}

TEST(FileName, TheFormGivesTheKind) {
  EXPECT_EQ(FileName::ForReading("-").kind, FileName::Kind::kStandard);
  EXPECT_EQ(FileName::ForReading("gzip -dc a |").target, "gzip -dc a");
  EXPECT_EQ(FileName::ForReading("a:b.ark:12").offset, 12);
  EXPECT_EQ(FileName::ForReading("a.ark:1x").offset, std::nullopt);
  for (const char* name : {"| cat", "a|b", " a", "ark:a"}) {
    EXPECT_THROW(FileName::ForReading(name), Error) << name;
  }
  EXPECT_THROW(FileName::ForWriting("a:12"), Error);
}

TEST(Specifier, NonsenseIsRefused) {
  for (const char* text : {"a.ark", "ark,scp:a", "ark,x:a", "t:a", "ark:a "}) {
    EXPECT_THROW(ReadSpecifier::Parse(text), Error) << text;
  }
  for (const char* text : {"scp,ark:a,b", "ark,scp:a", "ark,s:a", "t:a"}) {
    EXPECT_THROW(WriteSpecifier::Parse(text), Error) << text;
  }
}

TEST(Codec, IntegerVectorsHaveKaldisBytes) {
  EXPECT_EQ(Stored(Ids{-1}, Encoding::kBinary), "\0B\4\1\0\0\0\4\xff\xff\xff\xff"s);
  EXPECT_EQ(Stored(Ids{1, 2}, Encoding::kText), "1 2 \n");
  ExpectEveryTruncationFails(Ids{1, 2, 3});
}

TEST(Table, EveryWayOfReadingGivesWhatWasWritten) {
  Random random(1);
  const ScratchFolder folder;
  const std::string ark = folder.Path("a.ark");
  const std::string scp = folder.Path("a.scp");
  for (const char* words : {"ark,scp", "ark,scp,t", "ark,scp,f"}) {
    const Entries entries = RandomEntries(random);
    WriteAll(fmt::format("{}:{},{}", words, ark, scp), entries);
    for (const std::string& specifier :
         {"ark:" + ark, "ark,bg:" + ark, "scp:" + scp, "ark:cat " + ark + " |"}) {
      EXPECT_TRUE(ReadAll(specifier) == entries) << words << ' ' << specifier;
    }
  }
}

TEST(Table, LookUpsInAnyAllowedOrderFindTheirEntries) {
  Random random(2);
  const ScratchFolder folder;
  Entries entries = RandomEntries(random);
  WriteAll("ark,scp:" + folder.Path("ark") + ',' + folder.Path("scp"), entries);
  for (const std::string words : {"ark,s,cs", "ark,cs", "ark", "ark,s", "ark,o", "scp"}) {
    if (!words.ends_with("cs")) random.Shuffle(entries);
    TableLookup<Ids> table(words + ':' + folder.Path(words.substr(0, 3)));
    for (const auto& entry : entries) {
      EXPECT_THAT(table.Find(entry.first), Pointee(entry.second)) << words;
      EXPECT_EQ(table.Find(entry.first + "x"), nullptr) << words;
    }
  }
}

TEST(Table, LookUpsOutOfOrderBreakThePromiseOfCs) {
  ScratchFolder folder;
  TableLookup<int> table("ark,cs:" + folder.Write("a", "a 1\nb 2\n"));
  EXPECT_EQ(table.At("b"), 2);
  EXPECT_THAT([&] { table.Find("a"); }, ThrowsMessage<Error>(HasSubstr("the option cs")));
}

TEST(Table, ACutArchiveGivesAnErrorOrWholeEntries) {
  ScratchFolder folder;
  const Entries entries = {{"a", {1, 2}}, {"b", {3}}};
  WriteAll("ark:" + folder.Path("whole"), entries);
  const std::string bytes = folder.Read("whole");
  const size_t second = bytes.find("b ");
  for (size_t size = second + 1; size < bytes.size(); ++size) {
    const std::string path = folder.Write("cut", bytes.substr(0, size));
    EXPECT_THROW(ReadAll("ark:" + path), Error) << size;
    EXPECT_EQ(ReadAll("ark,p:" + path), Entries{entries.front()}) << size;
  }
}

TEST(Output, TheOldFileStaysUntilTheCommit) {
  ScratchFolder folder;
  const std::string path = folder.Write("file", "old");
  Output output(path);
  output.Write("new");
  output.Close();
  EXPECT_EQ(folder.Read("file"), "old");
  output.Commit();
  EXPECT_EQ(folder.Read("file"), "new");
}

TEST(Output, AFlushedTableCanBeFollowed) {
  const ScratchFolder folder;
  TableWriter<int> writer("ark,t,f:" + folder.Path("file"));
  writer.Write("a", 1);
  EXPECT_EQ(folder.Read("file"), "a 1 \n");
}

}  // namespace
}  // namespace jebena
