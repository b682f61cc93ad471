#include "cli/program.h"
#include "decode/time-span-codec.h"
#include "io/optional-table.h"
#include "io/tally.h"
#include "matrix/posterior.h"

using namespace jebena;

namespace {

Posterior ToPosterior(const std::vector<WordSlot>& slots) {
  Posterior posterior;
  for (const WordSlot& slot : slots) {
    std::vector<SparseElement> pairs;
    pairs.reserve(slot.candidates.size());
    for (const TimedWord& candidate : slot.candidates) {
      pairs.push_back({candidate.word, static_cast<float>(candidate.confidence)});
    }
    posterior.AppendFrame(pairs);
  }
  return posterior;
}

template <class T, class Item>
std::vector<T> Each(const std::vector<Item>& items, T Item::*member) {
  std::vector<T> members(items.size());
  std::ranges::transform(items, members.begin(), member);
  return members;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Write the words with the fewest expected errors: minimum Bayes risk decoding.\n"
      "A slot is one of those words or a gap beside one. An empty argument leaves that table out.",
      "lattice-mbr-decode ark:lat.ark ark,t:- ark,t:risk.txt ark,t:slots.txt");
  MbrOptions options;
  options.scales.Bind(program.options());
  const auto& by_word =
      program.Option("one-best-times", false, "Write the times of the words, and not of all slots");
  program.options().Ignore("word-symbol-table");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& words_name = program.Argument("words-wspecifier");
  const auto& risks_name = program.OptionalArgument("risks-wspecifier");
  const auto& slots_name = program.OptionalArgument("slots-wspecifier");
  const auto& times_name = program.OptionalArgument("times-wspecifier");

  return program.Run(argc, argv, [&] {
    TableReader<Lattice> lattices(input);
    OptionalTable<std::vector<int>> words(words_name);
    OptionalTable<float> risks(risks_name);
    OptionalTable<Posterior> slots(slots_name);
    OptionalTable<std::vector<TimeSpan>> times(times_name);
    ForEachEntry(lattices, [&](const std::string& key, const Lattice& lattice) {
      const MbrResult result = DecodeMbr(lattice, options);
      words.Write(key, Each(result.words, &TimedWord::word));
      risks.Write(key, static_cast<float>(result.risk));
      slots.Write(key, ToPosterior(result.slots));
      times.Write(key, by_word ? Each(result.words, &TimedWord::time)
                               : Each(result.slots, &WordSlot::time));
    });
    CommitTogether(words, risks, slots, times);
  });
}
