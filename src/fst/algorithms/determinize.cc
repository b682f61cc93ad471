// Mohri's subset construction. A state of the result is a set of the graph's states, each with its
// residual output and cost. OpenFst keeps those outputs as lists within its weights, which takes
// several times the time and the memory.
#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "fst/algorithms/algorithms.h"
#include "fst/numbering.h"

namespace jebena {
namespace {

// Sequences of labels, as numbers. Nearly all have one label or none, and are that label.
class Strings {
 public:
  static constexpr int kEmpty = kEpsilon;

  int Append(int string, int label) {
    if (string == kEmpty || label == kEpsilon) return string + label;
    std::vector<int> labels = LabelsOf(string);
    labels.push_back(label);
    return ~longer_.Number(labels);
  }

  [[nodiscard]] int First(int string) const {
    return string >= 0 ? string : LabelsOf(string).front();
  }

  int WithoutFirst(int string) {
    if (string >= 0) return kEmpty;
    const std::vector<int> labels = LabelsOf(string);
    return labels.size() == 2 ? labels.back() : ~longer_.Number({labels.begin() + 1, labels.end()});
  }

 private:
  [[nodiscard]] std::vector<int> LabelsOf(int string) const {
    return string >= 0 ? std::vector{string} : longer_.KeyOf(~string);
  }

  Numbering<std::vector<int>> longer_;
};

struct Element {
  bool operator==(const Element&) const = default;

  int state;
  int string;
  float cost;
};

class Subsets {
 public:
  explicit Subsets(int states) : of_lone_state_(states, Wfst::kNoState) {}

  int Number(std::span<const Element> subset) {
    const int number = Find(subset);
    if (number == size()) {
      elements_.insert(elements_.end(), subset.begin(), subset.end());
      firsts_.push_back(elements_.size());
    }
    return number;
  }

  // Valid until the next is numbered.
  std::span<const Element> operator[](int number) const {
    return std::span(elements_).subspan(firsts_[number], firsts_[number + 1] - firsts_[number]);
  }
  [[nodiscard]] int size() const { return Size(firsts_) - 1; }

 private:
  int Find(std::span<const Element> subset) {
    // Most are one state without a residual.
    if (subset.size() == 1 && subset[0] == Element{subset[0].state, Strings::kEmpty, 0}) {
      int& number = of_lone_state_[subset[0].state];
      if (number == Wfst::kNoState) number = size();
      return number;
    }
    uint64_t hash = 0;
    for (const auto& [state, string, cost] : subset)
      hash = Hash(hash + PairHash()({state, string}), std::bit_cast<uint32_t>(cost));
    return index_.FindOrAdd(
        hash, [&](int number) { return std::ranges::equal((*this)[number], subset); }, size());
  }

  std::vector<Element> elements_;
  std::vector<size_t> firsts_ = {0};
  std::vector<int> of_lone_state_;
  HashIndex index_;
};

float LogAdd(float a, float b) {
  if (a == kInfiniteCost) return b;
  return static_cast<float>(std::min(a, b) - std::log1p(std::exp(-std::abs(double{a} - b))));
}

// Adds the probability of a path to that of others with the same input and end.
void Merge(Element& sum, const Element& path) {
  Require(sum.string == path.string, "an input has two outputs");
  sum.cost = LogAdd(sum.cost, path.cost);
}

class Determinizer {
 public:
  // One more state ends every path, and is where the residual outputs of final states go on.
  explicit Determinizer(Wfst graph)
      : graph_(std::move(graph)), end_(graph_.AddState()), subsets_(Size(graph_.states)) {
    graph_.states[end_].final_cost = 0;
  }

  Wfst Run() && {
    const Element start{graph_.start, Strings::kEmpty, 0};
    Wfst result{.start = subsets_.Number({&start, 1})};
    for (int number = 0; number < subsets_.size(); ++number)
      result.states.push_back(Expand(number));
    return result;
  }

 private:
  struct Step {
    int input;
    Element to;
  };

  Wfst::State Expand(int number) {
    steps_.clear();
    std::optional<Element> exit;
    for (const auto& [from, string, cost] : subsets_[number]) {
      const Wfst::State& state = graph_.states[from];
      for (const Wfst::Arc& arc : state.arcs)
        steps_.push_back(
            {arc.input, {arc.to, strings_.Append(string, arc.output), cost + arc.cost}});
      if (!state.is_final()) continue;
      const Element path{end_, string, cost + state.final_cost};
      exit ? Merge(*exit, path) : void(exit = path);
    }
    std::ranges::sort(steps_, {}, [](const Step& step) {
      return std::tuple(step.input, step.to.state, step.to.cost);
    });
    arcs_.clear();
    for (auto step = steps_.begin(); step != steps_.end();) {
      const int input = step->input;
      for (next_.clear(); step != steps_.end() && step->input == input; ++step) {
        !next_.empty() && next_.back().state == step->to.state ? Merge(next_.back(), step->to)
                                                               : next_.push_back(step->to);
      }
      AddArcToNext(input);
    }
    if (exit && exit->string != Strings::kEmpty) {
      next_ = {*std::exchange(exit, std::nullopt)};
      AddArcToNext(kEpsilon);
    }
    return {arcs_, exit ? exit->cost : kInfiniteCost};
  }

  // The arc takes the whole cost of the subset, and a first label that all its strings share.
  void AddArcToNext(int input) {
    // Costs that differ by rounding must not make two subsets of one.
    constexpr float kDelta = 0x1p-16F;
    Wfst::Arc arc{input, strings_.First(next_.front().string), kInfiniteCost};
    for (const Element& element : next_) {
      arc.cost = LogAdd(arc.cost, element.cost);
      if (strings_.First(element.string) != arc.output) arc.output = kEpsilon;
    }
    Require(std::isfinite(arc.cost), "the costs of the graph are out of range");
    for (Element& element : next_) {
      element.cost = std::floor((element.cost - arc.cost) / kDelta + 0.5F) * kDelta;
      if (arc.output != kEpsilon) element.string = strings_.WithoutFirst(element.string);
    }
    arc.to = subsets_.Number(next_);
    arcs_.push_back(arc);
  }

  Wfst graph_;
  int end_;
  Strings strings_;
  Subsets subsets_;
  // Of the state at work.
  std::vector<Step> steps_;
  std::vector<Element> next_;
  std::vector<Wfst::Arc> arcs_;
};

}  // namespace

Wfst DeterminizeTransducer(Wfst graph) {
  graph = Connect(std::move(graph));
  return graph.empty() ? Wfst() : Determinizer(std::move(graph)).Run();
}

}  // namespace jebena
