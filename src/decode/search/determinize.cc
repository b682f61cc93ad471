// A state of the lattice is a subset: the nodes that one word sequence reaches, each with the part
// of its best path that the arcs so far have not accounted for. An arc always leads to a subset
// whose first node is later. So in that order a subset's best way in is known when its turn comes,
// and afterwards it can be forgotten.
#include "decode/search/determinize.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>

namespace jebena {
namespace {

struct Costs {
  [[nodiscard]] Costs After(const Trellis::Arc& arc) const {
    return {loss + arc.loss, graph + arc.graph, acoustic + arc.acoustic};
  }
  [[nodiscard]] Costs Less(const Costs& other) const {
    return {loss - other.loss, graph - other.graph, acoustic - other.acoustic};
  }
  bool operator<(const Costs& other) const {
    return loss != other.loss ? loss < other.loss : graph < other.graph;
  }

  float loss = 0;
  float graph = 0;
  float acoustic = 0;
};

struct Element {
  int node;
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

  // The first node, and a hash of all but the costs.
  [[nodiscard]] std::pair<int, uint64_t> Key() const {
    constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = 0;
    for (const Element& element : elements) {
      hash = hash * kMultiplier + element.node;
      for (const int id : IdsOf(element)) hash = std::rotl(hash, 7) + id;
    }
    return {elements.front().node, hash};
  }

  [[nodiscard]] bool IsNear(const Subset& other, float delta) const {
    return ids == other.ids &&
           std::equal(elements.begin(), elements.end(), other.elements.begin(),
                      other.elements.end(), [&](const Element& a, const Element& b) {
                        return a.node == b.node && std::abs(a.costs.loss - b.costs.loss) <= delta &&
                               std::abs(a.costs.graph - b.costs.graph) <= delta;
                      });
  }

  // Takes out the costs of the best element, and the ids that all begin with.
  Lattice::Weight Factor() {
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
      element = {element.node, element.costs.Less(best), first, end};
    }
    ids.resize(end);
    return weight;
  }

  std::vector<Element> elements;  // By node.
  std::vector<int> ids;
};

// An arc with a word, out of an element of a subset.
struct Step {
  const Trellis::Arc* arc;
  const Element* source;
  Costs costs;
};

// Finds where some steps lead before the next word.
class Closure {
 public:
  explicit Closure(const Trellis& trellis)
      : trellis_(trellis), visits_(trellis.last_node() + 1), is_open_(visits_.size() / kBits + 1) {}

  // Leaves out what loses more than `limit`, and the nodes where neither a word nor the end is.
  void Follow(const Subset& from, std::span<const Step> steps, float limit, Subset& result) {
    result.elements.clear();
    result.ids.clear();
    last_open_ = 0;
    int first_open = trellis_.last_node();
    for (const Step& step : steps) {
      Reach(*step.arc, {step.costs, step.source, kNoNode}, limit);
      first_open = std::min(first_open, step.arc->to);
    }
    for (int block = first_open / kBits; block <= last_open_ / kBits; ++block) {
      for (uint64_t& bits = is_open_[block]; bits != 0; bits &= bits - 1) {
        const int node = block * kBits + std::countr_zero(bits);
        const Visit& visit = visits_[node];
        bool is_exit = node == trellis_.last_node();
        for (const Trellis::Arc& arc : trellis_.ArcsOf(node)) {
          if (arc.word == kEpsilon) {
            Reach(arc, {visit.costs.After(arc), visit.source, node}, limit);
          } else {
            is_exit = is_exit || visit.costs.loss + arc.loss <= limit;
          }
        }
        if (is_exit) AddElement(from, node, result);
      }
    }
  }

 private:
  static constexpr int kBits = 64;
  static constexpr int kNoNode = -1;

  // The best way to a node.
  struct Visit {
    Costs costs;
    const Element* source;
    int previous;
    int id;
  };

  void Reach(const Trellis::Arc& arc, const Visit& visit, float limit) {
    if (visit.costs.loss > limit) return;
    uint64_t& bits = is_open_[arc.to / kBits];
    const uint64_t bit = uint64_t{1} << (arc.to % kBits);
    if ((bits & bit) != 0 && !(visit.costs < visits_[arc.to].costs)) return;
    bits |= bit;
    visits_[arc.to] = {visit.costs, visit.source, visit.previous, arc.id};
    last_open_ = std::max(last_open_, arc.to);
  }

  void AddElement(const Subset& from, int node, Subset& result) const {
    std::vector<int>& ids = result.ids;
    const int first = Size(ids);
    const std::span<const int> earlier = from.IdsOf(*visits_[node].source);
    ids.insert(ids.end(), earlier.begin(), earlier.end());
    for (int back = node; back != kNoNode; back = visits_[back].previous) {
      if (visits_[back].id != kEpsilon) ids.push_back(visits_[back].id);
    }
    std::reverse(ids.begin() + first + Size(earlier), ids.end());
    result.elements.push_back({node, visits_[node].costs, first, Size(ids)});
  }

  const Trellis& trellis_;
  std::vector<Visit> visits_;
  std::vector<uint64_t> is_open_;  // A bit per node.
  int last_open_ = 0;
};

class Determinizer {
 public:
  Determinizer(const Trellis& trellis, float beam, float delta)
      : trellis_(trellis), beam_(beam), delta_(delta), closure_(trellis) {}

  // Nothing if it would take more memory than that.
  std::optional<Lattice> Run(int64_t max_bytes) {
    const Trellis::Arc entry;
    const Element nothing{};
    const Step step{&entry, &nothing, {}};
    closure_.Follow({}, {&step, 1}, beam_, next_);
    lattice_.start = StateOfNext(0);
    while (!waiting_.empty()) {
      const auto turn = waiting_.extract(waiting_.begin());
      Expand(turn.mapped());
      bytes_ -= turn.mapped().subset.Bytes();
      if (bytes_ > max_bytes) return std::nullopt;
    }
    return TopologicallySorted(std::move(lattice_));
  }

 private:
  struct Waiting {
    Subset subset;
    int state;
    float loss;  // Of the best path through it.
  };

  int StateOfNext(float loss) {
    const auto key = next_.Key();
    for (auto [known, end] = waiting_.equal_range(key); known != end; ++known) {
      if (!known->second.subset.IsNear(next_, delta_)) continue;
      known->second.loss = std::min(known->second.loss, loss);
      return known->second.state;
    }
    bytes_ += next_.Bytes() + static_cast<int64_t>(sizeof(Lattice::State));
    return waiting_.emplace(key, Waiting{next_, lattice_.AddState(), loss})->second.state;
  }

  void Expand(const Waiting& from) {
    steps_.clear();
    for (const Element& element : from.subset.elements) {
      for (const Trellis::Arc& arc : trellis_.ArcsOf(element.node)) {
        if (arc.word != kEpsilon) steps_.push_back({&arc, &element, element.costs.After(arc)});
      }
    }
    std::sort(steps_.begin(), steps_.end(), [](const Step& a, const Step& b) {
      return std::pair(a.arc->word, a.arc) < std::pair(b.arc->word, b.arc);
    });
    for (auto first = steps_.begin(), end = first; first != steps_.end(); first = end) {
      const int word = first->arc->word;
      float loss = kInfiniteCost;
      for (; end != steps_.end() && end->arc->word == word; ++end) {
        loss = std::min(loss, end->costs.loss);
      }
      if (from.loss + loss > beam_) continue;
      // The limit does not depend on the way here, or equal subsets would not be recognised.
      closure_.Follow(from.subset, {first, end}, loss + beam_, next_);
      Lattice::Arc arc{word, next_.Factor()};
      arc.to = StateOfNext(from.loss + loss);
      bytes_ += static_cast<int64_t>(sizeof(arc) + arc.weight.ids.size() * sizeof(int));
      lattice_.states[from.state].arcs.push_back(std::move(arc));
    }
    const Element& last = from.subset.elements.back();
    if (last.node == trellis_.last_node() && from.loss + last.costs.loss <= beam_) {
      const std::span<const int> ids = from.subset.IdsOf(last);
      lattice_.states[from.state].final_weight = {
          last.costs.graph, last.costs.acoustic, {ids.begin(), ids.end()}};
    }
  }

  const Trellis& trellis_;
  float beam_;
  float delta_;
  Closure closure_;
  std::multimap<std::pair<int, uint64_t>, Waiting> waiting_;
  Lattice lattice_;
  int64_t bytes_ = 0;
  std::vector<Step> steps_;
  Subset next_;
};

// A path passes one such transition for each of its phones: the one out of the HMM's first state.
int PhoneStartedBy(int id, const TransitionModel& model) {
  if (id == kEpsilon) return kEpsilon;
  const TransitionModel::Transition& transition = model.TransitionOf(id);
  const TransitionModel::Tuple& tuple = model.tuples()[transition.tuple];
  return tuple.state == 0 && transition.destination != 0 ? tuple.phone : kEpsilon;
}

}  // namespace

void DeterminizeOptions::Bind(Options& options) {
  options.Bind("delta", delta, "Determinisation takes costs that differ by less as equal");
  options.Bind("max-mem", max_bytes,
               "Bytes for determinising, plus 4096 per frame; beyond that the beam is narrowed");
  options.Ignore("minimize");  // It changes the number of states, and no path.
}

Determinized Determinize(const Trellis& trellis, float beam, const DeterminizeOptions& options) {
  constexpr int64_t kBytesPerFrame = 4096;
  constexpr float kNarrowing = 0.75;
  constexpr float kWidestRetry = 30;
  constexpr float kNarrowestBeam = 0.1;
  const int64_t max_bytes = options.max_bytes + kBytesPerFrame * trellis.frames;
  do {
    std::optional<Lattice> lattice = Determinizer(trellis, beam, options.delta).Run(max_bytes);
    if (lattice) return {std::move(*lattice), beam};
    beam = std::min(kNarrowing * beam, kWidestRetry);
  } while (beam >= kNarrowestBeam);
  return {Compacted(trellis.BestPath().ToLattice()), 0};
}

// Each pair of a word and a phone, of which either may be absent, passes for a word of its own.
Determinized DeterminizeByPhones(Trellis trellis, const TransitionModel& model, float beam,
                                 const DeterminizeOptions& options) {
  std::map<std::pair<int, int>, int> labels;
  std::vector<int> words = {kEpsilon};  // By label.
  for (Trellis::Arc& arc : trellis.arcs) {
    const int phone = PhoneStartedBy(arc.id, model);
    if (arc.word == kEpsilon && phone == kEpsilon) continue;
    const auto [label, is_new] = labels.try_emplace({arc.word, phone}, Size(words));
    if (is_new) words.push_back(arc.word);
    arc.word = label->second;
  }
  Determinized result = Determinize(trellis, beam, options);
  for (Lattice::State& state : result.lattice.states) {
    for (Lattice::Arc& arc : state.arcs) arc.word = words[arc.word];
  }
  return result;
}

}  // namespace jebena
