#include "decode/phone-lattice.h"

#include <map>
#include <tuple>

namespace jebena {
namespace {

// A state of the input lattice, with what has been read up to there and not yet written.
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

class PhoneAligner {
 public:
  PhoneAligner(const Lattice& lattice, const TransitionModel& model,
               const PhoneLatticeOptions& options)
      : input_(Compacted(lattice)), end_(Size(input_.states)), model_(model), options_(options) {}

  PhoneLattice Run() {
    if (input_.empty()) return {};
    result_.lattice.start = StateOf({});
    while (!queue_.empty()) {
      auto turn = queue_.extract(queue_.begin());
      Expand(std::move(turn.key()), turn.mapped());
    }
    result_.lattice = TopologicallySorted(std::move(result_.lattice));
    return std::move(result_);
  }

 private:
  int StateOf(Position position) {
    const auto [entry, is_new] = queue_.try_emplace(std::move(position));
    if (is_new) entry->second = result_.lattice.AddState();
    return entry->second;
  }

  // Reads on, along every path, until there is an arc to write.
  void Expand(Position origin, int from) {
    Reach(std::move(origin), {});
    while (!open_.empty()) {
      auto turn = open_.extract(open_.begin());
      Position& position = turn.key();
      Lattice::Weight& weight = turn.mapped();
      if (const std::optional<int> label = CutPhone(position, weight)) {
        if (*label == kEpsilon && options_.remove_epsilons) {
          Reach(std::move(position), std::move(weight));
        } else {
          const int to = StateOf(std::move(position));
          result_.lattice.states[from].arcs.push_back({*label, std::move(weight), to});
        }
      } else if (position.state == end_) {
        result_.lattice.states[from].final_weight = std::move(weight);
      } else {
        const Lattice::State& state = input_.states[position.state];
        for (const Lattice::Arc& arc : state.arcs) Read(position, weight, arc);
        if (state.is_final()) Read(position, weight, {kEpsilon, *state.final_weight, end_});
      }
    }
  }

  void Read(Position position, Lattice::Weight weight, const Lattice::Arc& arc) {
    position.state = arc.to;
    position.ids.insert(position.ids.end(), arc.weight.ids.begin(), arc.weight.ids.end());
    if (arc.word != kEpsilon && !options_.labels_are_phones) position.words.push_back(arc.word);
    weight.Extend({arc.weight.graph, arc.weight.acoustic});
    Reach(std::move(position), std::move(weight));
  }

  void Reach(Position position, Lattice::Weight weight) {
    const auto [entry, is_new] = open_.try_emplace(std::move(position));
    if (is_new || weight.cost() < entry->second.cost()) entry->second = std::move(weight);
  }

  // Moves the first phone into `weight` and gives its label, if that phone cannot go on.
  std::optional<int> CutPhone(Position& position, Lattice::Weight& weight) {
    std::vector<int>& ids = position.ids;
    const bool is_at_end = position.state == end_;
    FirstPhone first;
    if (!ids.empty()) {
      first = FirstPhoneOf(model_, ids, options_.order);
      if (first.frames == Size(ids) && !is_at_end) return std::nullopt;
      result_.has_broken_phone |= !first.is_whole;
    } else if (!is_at_end || position.words.empty()) {
      return std::nullopt;
    }
    weight.ids.insert(weight.ids.end(), ids.begin(), ids.begin() + first.frames);
    ids.erase(ids.begin(), ids.begin() + first.frames);
    if (options_.labels_are_phones) return first.phone;
    if (position.words.empty()) return kEpsilon;
    const int word = position.words.front();
    position.words.erase(position.words.begin());
    return word;
  }

  Lattice input_;
  int end_;  // A state after all final ones.
  const TransitionModel& model_;
  PhoneLatticeOptions options_;
  std::map<Position, int> queue_;             // New states that have no arcs yet.
  std::map<Position, Lattice::Weight> open_;  // The best paths from one of them.
  PhoneLattice result_;
};

}  // namespace

PhoneLattice AlignPhones(const Lattice& lattice, const TransitionModel& model,
                         const PhoneLatticeOptions& options) {
  return PhoneAligner(lattice, model, options).Run();
}

}  // namespace jebena
