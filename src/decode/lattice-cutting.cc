#include "decode/lattice-cutting.h"

#include <map>
#include <tuple>

#include "decode/lattice-paths.h"

namespace jebena {
namespace {

// A state of the input lattice, with what is unwritten there.
struct Position {
  // Both reading and writing lead to a later position.
  bool operator<(const Position& other) const {
    const auto key = [](const Position& p) {
      return std::make_tuple(p.state, -Size(p.ids), -Size(p.words), std::cref(p.ids),
                             std::cref(p.words));
    };
    return key(*this) < key(other);
  }

  int state = 0;
  std::vector<int> ids;
  std::vector<int> words;
};

class Recutter {
 public:
  Recutter(const Lattice& lattice, const Cutter& cutter)
      : input_(Compacted(lattice)), end_(Size(input_.states)), cutter_(cutter) {}

  Lattice Run(int max_states) && {
    if (input_.empty()) return {};
    result_.start = StateOf({});
    while (!queue_.empty()) {
      auto turn = queue_.extract(queue_.begin());
      Expand(std::move(turn.key()), turn.mapped());
      if (Size(result_.states) > max_states) {
        throw ItemError("the aligned lattice has over {} states; see --max-expand", max_states);
      }
    }
    return Pruned(std::move(result_), kInfiniteCost);
  }

 private:
  int StateOf(Position position) {
    const auto [entry, is_new] = queue_.try_emplace(std::move(position));
    if (is_new) entry->second = result_.AddState();
    return entry->second;
  }

  // Reads on, along every path, until there is an arc to write.
  void Expand(Position origin, int from) {
    Reach(std::move(origin), {});
    while (!open_.empty()) {
      const auto turn = open_.extract(open_.begin());
      const Position& position = turn.key();
      const Lattice::Weight& weight = turn.mapped();
      const bool is_last = position.state == end_;
      const bool is_empty = position.ids.empty() && position.words.empty();
      if (const auto cuts =
              is_empty ? std::nullopt : cutter_({position.ids, position.words, is_last})) {
        for (const Cut& cut : *cuts) Write(from, position, weight, cut);
      } else if (!is_last) {
        const Lattice::State& state = input_.states[position.state];
        for (const Lattice::Arc& arc : state.arcs) Read(position, weight, arc);
        if (state.is_final()) Read(position, weight, {kEpsilon, *state.final_weight, end_});
      } else if (is_empty) {
        result_.states[from].final_weight = weight;
      }
    }
  }

  void Read(Position position, Lattice::Weight weight, const Lattice::Arc& arc) {
    position.state = arc.to;
    position.ids.insert(position.ids.end(), arc.weight.ids.begin(), arc.weight.ids.end());
    if (arc.word != kEpsilon) position.words.push_back(arc.word);
    weight.Extend({arc.weight.graph, arc.weight.acoustic});
    Reach(std::move(position), std::move(weight));
  }

  void Write(int from, Position position, Lattice::Weight weight, const Cut& cut) {
    std::vector<int>& ids = position.ids;
    weight.ids.insert(weight.ids.end(), ids.begin(), ids.begin() + cut.frames);
    ids.erase(ids.begin(), ids.begin() + cut.frames);
    position.words.erase(position.words.begin(), position.words.begin() + cut.words);
    if (cut.joins_next) return Reach(std::move(position), std::move(weight));
    const int to = StateOf(std::move(position));
    result_.states[from].arcs.push_back({cut.label, std::move(weight), to});
  }

  void Reach(Position position, Lattice::Weight weight) {
    const auto [entry, is_new] = open_.try_emplace(std::move(position));
    if (is_new || weight.cost() < entry->second.cost()) entry->second = std::move(weight);
  }

  Lattice input_;
  int end_;  // A state after all final ones.
  const Cutter& cutter_;
  std::map<Position, int> queue_;             // New states that have no arcs yet.
  std::map<Position, Lattice::Weight> open_;  // The best paths from one of them.
  Lattice result_;
};

}  // namespace

Lattice CutArcs(const Lattice& lattice, const Cutter& cutter, int max_states) {
  return Recutter(lattice, cutter).Run(max_states);
}

}  // namespace jebena
