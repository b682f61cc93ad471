#include <unordered_set>

#include "base/log.h"
#include "base/text.h"
#include "cli/program.h"
#include "decode/lattice.h"
#include "io/lines.h"
#include "io/table-reader.h"
#include "io/table-writer.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy lattices, or some of them, between forms.",
                  "lattice-copy --include=utt2spk ark:lat.ark ark,t:-");
  const auto& include =
      program.Option("include", "", "Copy only the keys that start the lines of this file");
  const auto& exclude = program.Option("exclude", "", "Or copy all but those");
  const auto& ignore_missing =
      program.Option("ignore-missing", false, "Succeed even if nothing is copied");
  const auto& compact = program.Option("write-compact", true, "Write the compact form");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    Require(include.empty() || exclude.empty(), "give --include or --exclude, not both");
    std::unordered_set<std::string> listed;
    if (const std::string& list = include.empty() ? exclude : include; !list.empty()) {
      ForEachLine(list, [&](std::string_view line) { listed.emplace(SplitFirstWord(line).word); });
    }
    TableReader<Lattice> lattices(input);
    TableWriter<LatticeInForm> writer(output);
    int64_t copied = 0;
    while (const auto entry = lattices.Next()) {
      if (listed.contains(entry->key) == include.empty()) continue;
      writer.Write(entry->key, {entry->value, LatticeInForm::CompactIf(compact)});
      ++copied;
    }
    if (copied == 0 && !ignore_missing) {
      throw NothingDoneError("{}: there is no lattice to copy", lattices.name());
    }
    Log("Copied {} lattices.", copied);
    writer.Commit();
  });
}
