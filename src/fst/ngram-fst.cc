#include "fst/ngram-fst.h"

#include <algorithm>

namespace jebena {
namespace {

constexpr int kRoot = 0;
constexpr int kStart = 1;

class Bits {
 public:
  Bits(Reader& reader, int64_t size)
      : size_(size), words_(reader.RawArray<uint64_t>(CeilDivide(size, kWordBits))) {}

  bool Next() {
    Require(next_ < size_, "the n-grams do not form a tree");
    const int64_t place = next_++;
    return (words_[place / kWordBits] >> place % kWordBits & 1) != 0;
  }

  // Of `count` numbers in unary: their running sums, from `first` on.
  std::vector<int> Offsets(int count, int first) {
    std::vector<int> offsets = {first};
    while (Size(offsets) <= count) {
      offsets.push_back(offsets.back());
      while (Next()) ++offsets.back();
    }
    return offsets;
  }

 private:
  static constexpr int64_t kWordBits = 64;

  int64_t size_;
  std::vector<uint64_t> words_;
  int64_t next_ = 0;
};

struct HistoryTree {
  // Or the parent itself.
  [[nodiscard]] int Child(int parent, int word) const {
    const auto end = words.begin() + first_children[parent + 1];
    const auto found = std::lower_bound(words.begin() + first_children[parent], end, word);
    return found != end && *found == word ? static_cast<int>(found - words.begin()) : parent;
  }

  // The longest that `word` after `history`, whose oldest word comes first, ends with.
  [[nodiscard]] int Successor(const std::vector<int>& history, int word) const {
    int state = Child(kRoot, word);
    for (auto older = history.rbegin(); state != kRoot && older != history.rend(); ++older) {
      const int parent = std::exchange(state, Child(state, *older));
      if (state == parent) break;
    }
    return state;
  }

  std::vector<int> first_children;
  std::vector<int> words;
};

int ReadCount(Reader& reader) {
  const auto count = reader.Raw<uint64_t>();
  Require(count < uint64_t{1} << 29, "expected a number of n-grams, found {}", count);
  return static_cast<int>(count);
}

}  // namespace

FlatWfst ReadNgramFst(Reader& reader) {
  constexpr size_t kMaxOrder = 100;
  const int states = ReadCount(reader);
  const int arcs = ReadCount(reader);
  const int finals = ReadCount(reader);
  Bits tree_bits(reader, 2 * states + 1);
  Bits arc_bits(reader, arcs + states + 1);
  Bits final_bits(reader, states);
  Require(states > kStart && tree_bits.Next() && !tree_bits.Next() && !arc_bits.Next(),
          "the n-grams do not form a tree");
  const HistoryTree tree{tree_bits.Offsets(states, kStart), reader.RawArray<int>(states + 1)};
  const std::vector<int> first_arcs = arc_bits.Offsets(states, 0);
  Require(tree.first_children.back() == states && first_arcs.back() == arcs,
          "the n-grams do not form a tree");
  const auto words = reader.RawArray<int>(arcs);
  const auto backoff_costs = reader.RawArray<float>(states + 1);
  const auto final_costs = reader.RawArray<float>(finals);
  const auto costs = reader.RawArray<float>(arcs + 1);

  FlatWfst graph{.start = kStart};
  graph.arcs.reserve(arcs + states);
  std::vector<int> parents(states, kRoot);
  std::vector<int> history;
  for (int state = 0, finals_seen = 0; state < states; ++state) {
    Require(tree.first_children[state] > state, "the n-grams do not form a tree");
    std::fill(parents.begin() + tree.first_children[state],
              parents.begin() + tree.first_children[state + 1], state);
    history.clear();
    for (int at = state; at != kRoot; at = parents[at]) history.push_back(tree.words[at]);
    Require(history.size() < kMaxOrder, "the order is above the limit of {}", kMaxOrder);
    if (state != kRoot) graph.arcs.push_back({.cost = backoff_costs[state], .to = parents[state]});
    for (int arc = first_arcs[state]; arc < first_arcs[state + 1]; ++arc) {
      graph.arcs.push_back(
          {words[arc], words[arc], costs[arc], tree.Successor(history, words[arc])});
    }
    const bool is_final = final_bits.Next();
    Require(!is_final || finals_seen < finals, "there are more final states than final costs");
    graph.EndState(is_final ? final_costs[finals_seen++] : kInfiniteCost);
  }
  return graph;
}

}  // namespace jebena
