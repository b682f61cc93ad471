#include "lang/lookahead-graphs.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fst/algorithms/algorithms.h"
#include "fst/label-reach.h"
#include "lang/decoding-graph.h"
#include "lang/symbols.h"

namespace jebena {
namespace {

// The lexicon as a prefix tree, which is deterministic as it is built.
class PrefixTree {
 public:
  using Entries = std::span<const LexiconEntry>;

  PrefixTree(Entries sorted, int first_disambig_symbol)
      : first_disambig_symbol_(first_disambig_symbol) {
    AddBranches(kAfterSilence, sorted, 0, {});
  }

  // Silence, unless it is an epsilon, has the probability 0.5 at the start and after each word.
  Wfst WithSilence(int phone) && {
    const float cost = phone != kEpsilon ? std::numbers::ln2_v<float> : 0;
    graph_.states[kAfterSilence].final_cost = 0;
    Wfst::State& after_word = graph_.states[kAfterWord] = graph_.states[kAfterSilence];
    after_word.final_cost = cost;
    for (Wfst::Arc& arc : after_word.arcs) arc.cost += cost;
    if (phone != kEpsilon) after_word.arcs.push_back({phone, kEpsilon, cost, kAfterSilence});
    return Connect(std::move(graph_));
  }

  std::set<int> disambig_symbols;

 private:
  static constexpr int kAfterWord = 0;
  static constexpr int kAfterSilence = 1;

  // What the arcs to a state have put out.
  struct Paid {
    int word = kEpsilon;
    float cost = 0;
  };

  static Paid Certain(Entries entries) {
    Paid certain{entries.front().word, kInfiniteCost};
    for (const LexiconEntry& entry : entries) {
      if (entry.word != certain.word) certain.word = kEpsilon;
      certain.cost = std::min(certain.cost, -std::log(entry.weights.probability));
    }
    return certain;
  }

  void AddBranches(int from, Entries entries, size_t depth, const Paid& paid) {
    for (int homophone = 0; !entries.empty();) {
      int input = first_disambig_symbol_ + homophone;
      size_t count = 1;
      if (entries.front().phones.size() == depth) {
        disambig_symbols.insert(input);
        ++homophone;
      } else {
        input = entries.front().phones[depth];
        while (count < entries.size() && entries[count].phones[depth] == input) ++count;
      }
      const Entries branch = entries.first(count);
      const Paid certain = Certain(branch);
      const bool ends = count == 1 && branch.front().phones.size() <= depth + 1;
      const int to = ends ? kAfterWord : graph_.AddState();
      graph_.states[from].arcs.push_back(
          {input, paid.word == kEpsilon ? certain.word : kEpsilon, certain.cost - paid.cost, to});
      if (!ends) AddBranches(to, branch, depth + 1, certain);
      entries = entries.subspan(count);
    }
  }

  int first_disambig_symbol_;
  Wfst graph_{.start = kAfterWord, .states = std::vector<Wfst::State>(2)};
};

}  // namespace

FlatWfst MakeHcl(std::vector<LexiconEntry> lexicon, const Tree& tree,
                 const TransitionModel& model) {
  const auto pause = std::ranges::find(lexicon, kEpsilon, &LexiconEntry::word);
  const int silence = pause != lexicon.end() ? pause->phones.front() : kEpsilon;
  std::erase_if(lexicon, [](const LexiconEntry& entry) { return entry.word == kEpsilon; });
  const auto key = [](const LexiconEntry& entry) { return std::tie(entry.phones, entry.word); };
  std::ranges::stable_sort(lexicon, {}, key);
  const auto is_same = [&](const LexiconEntry& a, const LexiconEntry& b) {
    return key(a) == key(b);
  };
  lexicon.erase(std::unique(lexicon.begin(), lexicon.end(), is_same), lexicon.end());

  PrefixTree prefixes(std::exchange(lexicon, {}), model.topology().Phones().back() + 1);
  const std::set<int> disambig_symbols = prefixes.disambig_symbols;
  return FlatWfst::From(MakeDecodingGraph(MinimizeEncoded(std::move(prefixes).WithSilence(silence)),
                                          disambig_symbols, tree, model, DefaultScales(model)));
}

LookaheadGraphs Relabelled(LookaheadGraphs graphs) {
  const std::vector<int> labels = LookaheadLabels(graphs.hcl);
  const auto new_label = [&](int old) { return old < Size(labels) ? labels[old] : kEpsilon; };
  for (Wfst::Arc& arc : graphs.hcl.arcs) arc.output = labels[arc.output];
  graphs.hcl.SortArcs(&Wfst::Arc::output);
  graphs.grammar.RemoveArcs([&](const Wfst::Arc& arc) {
    return arc.output != kEpsilon && new_label(arc.output) == kEpsilon;
  });
  for (Wfst::Arc& arc : graphs.grammar.arcs) arc.input = arc.output = labels[arc.output];
  graphs.grammar.SortArcs(&Wfst::Arc::input);

  SymbolTable words;
  words.Add(kEpsilonSymbol);
  for (const auto& [old, word] : graphs.words.symbols()) {
    if (new_label(old) != kEpsilon) words.Insert(word, labels[old]);
  }
  words.Sort();
  // The number after the words stands for the end, in HCL's tables.
  words.Insert(kBackoffSymbol, words.next_number() + 1);
  words.Add(kSentenceStart);
  words.Add(kSentenceEnd);
  graphs.words = std::move(words);
  return graphs;
}

}  // namespace jebena
