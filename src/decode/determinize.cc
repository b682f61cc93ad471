// An output state is a subset: the raw states that one word sequence reaches, each with its
// residual costs and transition ids. An arc always leads to a subset whose first state is later. In
// that order a subset's forward cost is final when it is expanded, and it can then be freed.
#include "decode/determinize.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>

#include "fst/numbering.h"

namespace jebena {
namespace {

struct Costs {
  [[nodiscard]] Costs Plus(const RawLattice::Arc& arc) const {
    return {extra_cost + arc.extra_cost, graph + arc.graph, acoustic + arc.acoustic};
  }
  [[nodiscard]] Costs Minus(const Costs& other) const {
    return {extra_cost - other.extra_cost, graph - other.graph, acoustic - other.acoustic};
  }
  bool operator<(const Costs& other) const {
    return extra_cost != other.extra_cost ? extra_cost < other.extra_cost : graph < other.graph;
  }

  float extra_cost = 0;
  float graph = 0;
  float acoustic = 0;
};

struct Element {
  int state;
  Costs costs;
  int first_id;
  int end_id;
};

struct Subset {
  [[nodiscard]] std::span<const int> IdsOf(const Element& element) const {
    return {ids.begin() + element.first_id, ids.begin() + element.end_id};
  }
  [[nodiscard]] int64_t Bytes() const {
    return static_cast<int64_t>(elements.size() * sizeof(Element) + ids.size() * sizeof(int));
  }

  // The first state, and a hash of all but the costs.
  [[nodiscard]] std::pair<int, uint64_t> Key() const {
    constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = 0;
    for (const Element& element : elements) {
      hash = hash * kMultiplier + element.state;
      for (const int id : IdsOf(element)) hash = std::rotl(hash, 7) + id;
    }
    return {elements.front().state, hash};
  }

  [[nodiscard]] bool IsNear(const Subset& other, float delta) const {
    return ids == other.ids &&
           std::equal(elements.begin(), elements.end(), other.elements.begin(),
                      other.elements.end(), [&](const Element& a, const Element& b) {
                        return a.state == b.state &&
                               std::abs(a.costs.extra_cost - b.costs.extra_cost) <= delta &&
                               std::abs(a.costs.graph - b.costs.graph) <= delta;
                      });
  }

  // Divides out, and returns, the costs of the best element and the common prefix of the ids.
  Lattice::Weight Normalize() {
    Costs best = elements.front().costs;
    std::span<const int> common = IdsOf(elements.front());
    for (const Element& element : elements) {
      best = std::min(best, element.costs);
      const std::span<const int> own = IdsOf(element);
      common = {common.begin(),
                std::mismatch(common.begin(), common.end(), own.begin(), own.end()).first};
    }
    Lattice::Weight weight{best.graph, best.acoustic, {common.begin(), common.end()}};
    int end = 0;
    for (Element& element : elements) {
      const int first = end;
      for (const int id : IdsOf(element).subspan(weight.ids.size())) ids[end++] = id;
      element = {element.state, element.costs.Minus(best), first, end};
    }
    ids.resize(end);
    return weight;
  }

  std::vector<Element> elements;  // By state.
  std::vector<int> ids;
};

// An arc with a word, out of an element of a subset.
struct Step {
  const RawLattice::Arc* arc;
  const Element* source;
  Costs costs;
};

// Follows the arcs without a word from the ends of some steps.
class EpsilonClosure {
 public:
  explicit EpsilonClosure(const RawLattice& raw)
      : raw_(raw), visits_(raw.last_state() + 1), is_open_(visits_.size() / kBits + 1) {}

  // Prunes extra costs above `limit`. Keeps only the last state, and those with word arcs.
  void Follow(const Subset& from, std::span<const Step> steps, float limit, Subset& result) {
    result.elements.clear();
    result.ids.clear();
    last_open_ = 0;
    int first_open = raw_.last_state();
    for (const Step& step : steps) {
      Reach(*step.arc, {step.costs, step.source, kNoState}, limit);
      first_open = std::min(first_open, step.arc->to);
    }
    for (int block = first_open / kBits; block <= last_open_ / kBits; ++block) {
      for (uint64_t& bits = is_open_[block]; bits != 0; bits &= bits - 1) {
        const int state = block * kBits + std::countr_zero(bits);
        const Visit& visit = visits_[state];
        bool is_exit = state == raw_.last_state();
        for (const RawLattice::Arc& arc : raw_.ArcsOf(state)) {
          if (arc.word == kEpsilon) {
            Reach(arc, {visit.costs.Plus(arc), visit.source, state}, limit);
          } else {
            is_exit = is_exit || visit.costs.extra_cost + arc.extra_cost <= limit;
          }
        }
        if (is_exit) AddElement(from, state, result);
      }
    }
  }

 private:
  static constexpr int kBits = 64;
  static constexpr int kNoState = -1;

  // The best path to a state.
  struct Visit {
    Costs costs;
    const Element* source;
    int previous;
    int id;
  };

  void Reach(const RawLattice::Arc& arc, const Visit& visit, float limit) {
    if (visit.costs.extra_cost > limit) return;
    uint64_t& bits = is_open_[arc.to / kBits];
    const uint64_t bit = uint64_t{1} << (arc.to % kBits);
    if ((bits & bit) != 0 && !(visit.costs < visits_[arc.to].costs)) return;
    bits |= bit;
    visits_[arc.to] = {visit.costs, visit.source, visit.previous, arc.id};
    last_open_ = std::max(last_open_, arc.to);
  }

  void AddElement(const Subset& from, int state, Subset& result) const {
    std::vector<int>& ids = result.ids;
    const int first = Size(ids);
    const std::span<const int> earlier = from.IdsOf(*visits_[state].source);
    ids.insert(ids.end(), earlier.begin(), earlier.end());
    for (int back = state; back != kNoState; back = visits_[back].previous) {
      if (visits_[back].id != kEpsilon) ids.push_back(visits_[back].id);
    }
    std::reverse(ids.begin() + first + Size(earlier), ids.end());
    result.elements.push_back({state, visits_[state].costs, first, Size(ids)});
  }

  const RawLattice& raw_;
  std::vector<Visit> visits_;
  std::vector<uint64_t> is_open_;  // A bit per state.
  int last_open_ = 0;
};

class Determinizer {
 public:
  Determinizer(const RawLattice& raw, float beam, float delta)
      : raw_(raw), beam_(beam), delta_(delta), closure_(raw) {}

  // Nothing if it would take more memory than that.
  std::optional<Lattice> Run(int64_t max_bytes) {
    const RawLattice::Arc entry;
    const Element nothing{};
    const Step step{&entry, &nothing, {}};
    closure_.Follow({}, {&step, 1}, beam_, next_);
    lattice_.start = StateOfNext(0);
    while (!queue_.empty()) {
      const auto turn = queue_.extract(queue_.begin());
      Expand(turn.mapped());
      bytes_ -= turn.mapped().subset.Bytes();
      if (bytes_ > max_bytes) return std::nullopt;
    }
    return TopologicallySorted(std::move(lattice_));
  }

 private:
  struct QueuedSubset {
    Subset subset;
    int output_state;
    float extra_cost;  // Of the best path through it.
  };

  int StateOfNext(float extra_cost) {
    const auto key = next_.Key();
    for (auto [known, end] = queue_.equal_range(key); known != end; ++known) {
      if (!known->second.subset.IsNear(next_, delta_)) continue;
      known->second.extra_cost = std::min(known->second.extra_cost, extra_cost);
      return known->second.output_state;
    }
    bytes_ += next_.Bytes() + static_cast<int64_t>(sizeof(Lattice::State));
    return queue_.emplace(key, QueuedSubset{next_, lattice_.AddState(), extra_cost})
        ->second.output_state;
  }

  void Expand(const QueuedSubset& from) {
    steps_.clear();
    for (const Element& element : from.subset.elements) {
      for (const RawLattice::Arc& arc : raw_.ArcsOf(element.state)) {
        if (arc.word != kEpsilon) steps_.push_back({&arc, &element, element.costs.Plus(arc)});
      }
    }
    std::sort(steps_.begin(), steps_.end(), [](const Step& a, const Step& b) {
      return std::pair(a.arc->word, a.arc) < std::pair(b.arc->word, b.arc);
    });
    for (auto first = steps_.begin(), end = first; first != steps_.end(); first = end) {
      const int word = first->arc->word;
      float extra_cost = kInfiniteCost;
      for (; end != steps_.end() && end->arc->word == word; ++end) {
        extra_cost = std::min(extra_cost, end->costs.extra_cost);
      }
      if (from.extra_cost + extra_cost > beam_) continue;
      // The limit does not depend on the path to here, or equal subsets would not be recognised.
      closure_.Follow(from.subset, {first, end}, extra_cost + beam_, next_);
      Lattice::Arc arc{word, next_.Normalize()};
      arc.to = StateOfNext(from.extra_cost + extra_cost);
      bytes_ += static_cast<int64_t>(sizeof(arc) + arc.weight.ids.size() * sizeof(int));
      lattice_.states[from.output_state].arcs.push_back(std::move(arc));
    }
    const Element& last = from.subset.elements.back();
    if (last.state == raw_.last_state() && from.extra_cost + last.costs.extra_cost <= beam_) {
      const std::span<const int> ids = from.subset.IdsOf(last);
      lattice_.states[from.output_state].final_weight = {
          last.costs.graph, last.costs.acoustic, {ids.begin(), ids.end()}};
    }
  }

  const RawLattice& raw_;
  float beam_;
  float delta_;
  EpsilonClosure closure_;
  std::multimap<std::pair<int, uint64_t>, QueuedSubset> queue_;
  Lattice lattice_;
  int64_t bytes_ = 0;
  std::vector<Step> steps_;
  Subset next_;
};

}  // namespace

void DeterminizeOptions::Bind(Options& options) {
  options.Bind("delta", delta, "Determinisation takes costs that differ by less as equal");
  options.Bind("max-mem", max_bytes,
               "Bytes for determinising, plus 4096 per frame; beyond that the beam is narrowed");
  options.Ignore("minimize");  // It changes the number of states, and no path.
}

Determinized Determinize(const RawLattice& raw, float beam, const DeterminizeOptions& options) {
  constexpr int64_t kBytesPerFrame = 4096;
  constexpr float kNarrowing = 0.75;
  constexpr float kWidestRetry = 30;
  constexpr float kNarrowestBeam = 0.1;
  const int64_t max_bytes = options.max_bytes + kBytesPerFrame * raw.frames;
  do {
    std::optional<Lattice> lattice = Determinizer(raw, beam, options.delta).Run(max_bytes);
    if (lattice) return {std::move(*lattice), beam};
    beam = std::min(kNarrowing * beam, kWidestRetry);
  } while (beam >= kNarrowestBeam);
  return {Compacted(raw.BestPath().ToLattice()), 0};
}

// Each pair of a word and a phone, of which either may be absent, is encoded as one label.
Determinized DeterminizeByPhones(RawLattice raw, const TransitionModel& model, float beam,
                                 const DeterminizeOptions& options) {
  Numbering<std::pair<int, int>> labels;
  labels.Number({kEpsilon, kEpsilon});
  for (RawLattice::Arc& arc : raw.arcs) {
    const int phone = model.PhoneStartedBy(arc.id);
    if (arc.word != kEpsilon || phone != kEpsilon) arc.word = labels.Number({arc.word, phone});
  }
  Determinized result = Determinize(raw, beam, options);
  ForEachArc(result.lattice, [&](Lattice::Arc& arc) { arc.word = labels.KeyOf(arc.word).first; });
  return result;
}

}  // namespace jebena
