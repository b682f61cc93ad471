// The trees of flat start, which need no statistics.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hmm/topology.h"
#include "hmm/tree.h"

namespace jebena {

// The phones of one set share their pdfs.
using PhoneSets = std::vector<std::set<int>>;

// One set per line; together they must be the topology's phones. Without a name, each is alone.
PhoneSets ReadPhoneSets(std::string_view name, const Topology& topology);

// Of {phone} and {left phone, phone}. A file has one per line, with the count last.
using PhoneCounts = std::map<std::vector<int>, int64_t>;
PhoneCounts ReadPhoneCounts(std::string_view name);
std::string PhoneCountsToText(const PhoneCounts& counts);

Tree MonophoneTree(const Topology& topology, const PhoneSets& sets);

// For the chain topology: a pdf for the first frame of each set, and pdf 0 for all other frames, as
// CTC has its blank.
//
// With a self-loop of its own, silence can take all of an utterance but one frame for each phone,
// wherever those fall. LF-MMI from a flat start often does that, and never recovers. A blank gains
// nothing by crowding the phones together.
Tree BlankTree(const Topology& topology, const PhoneSets& sets);

// For the topology of CTC. Phone p is the network's output `outputs[p]`, and `outputs[0]` is the
// blank. Silence is the token between words, but at the start of an utterance only blanks.
Tree CtcTree(std::span<const int> outputs, int silence);

struct BiphoneOptions {
  // Each has pdfs of its own, whatever precedes it. To the next phone it is like a beginning.
  std::set<int> context_independent;

  // Unless there are none, the rare pairs of a phone share pdfs, and those of all rare phones too.
  PhoneCounts counts;
  int min_biphone_count = 100;
  int min_monophone_count = 20;
};

// Each set has pdfs for each set to its left.
Tree BiphoneTree(const Topology& topology, PhoneSets sets, const BiphoneOptions& options);

}  // namespace jebena
