#include "speech/transcript-graph.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "lang/expansion.h"

namespace jebena {
namespace {

using Label = TranscriptGraph::Label;
using enum Label::Kind;

constexpr int kKinds = 4;
constexpr float kEitherWay = std::numbers::ln2_v<float>;
// More than a word or two gain by matching, or the search would run ahead on chance matches.
constexpr float kGapCost = 30;
constexpr float kPassingCost = 2;
// In one frame, so that a paragraph that was not read fits into a short pause.
constexpr std::array kWordsPassedAtOnce = {1, 4, 16};

// Before each word, and after the last.
struct Boundary {
  int arrival;
  int before_gap;
  int gap;
  int departure;
};

Boundary BoundaryAt(int word) { return {4 * word, 4 * word + 1, 4 * word + 2, 4 * word + 3}; }

// A gap lies between two silences, so that every phone has a context that the tree knows.
Wfst PhoneGraph(std::span<const SpokenWord> words, int silence) {
  Wfst graph{0, std::vector<Wfst::State>(BoundaryAt(Size(words)).departure + 1)};
  const auto add = [&](int from, int phone, Label label, float cost, int to) {
    graph.states[from].arcs.push_back({phone, label.ToNumber(), cost, to});
  };
  for (int i = 0; i <= Size(words); ++i) {
    const Boundary here = BoundaryAt(i);
    graph.states[here.arrival].arcs.push_back({.cost = kEitherWay, .to = here.departure});
    add(here.arrival, silence, {kSilence}, kEitherWay, here.departure);
    add(here.arrival, silence, {kSilence}, 0, here.before_gap);
    add(here.before_gap, kEpsilon, {kGap}, kGapCost, here.gap);
    add(here.gap, silence, {kSilence}, 0, here.departure);
    if (i == Size(words)) break;

    const Boundary next = BoundaryAt(i + 1);
    if (words[i].pronunciations.empty())
      add(here.before_gap, kEpsilon, {kPassedWord, i}, 0, next.gap);
    for (const int count : kWordsPassedAtOnce) {
      if (i + count > Size(words)) break;
      const auto known = std::ranges::count_if(words.subspan(i, count), [](const SpokenWord& word) {
        return !word.pronunciations.empty();
      });
      add(here.gap, kEpsilon, {kPassedWord, i + count - 1},
          kPassingCost * static_cast<float>(known), BoundaryAt(i + count).gap);
    }
    for (const std::vector<int>& phones : words[i].pronunciations) {
      int from = here.departure;
      for (const int& phone : phones) {
        const int to = &phone == &phones.back() ? next.arrival : graph.AddState();
        add(std::exchange(from, to), phone, {kPhone, i}, 0, to);
      }
    }
  }
  graph.states[BoundaryAt(Size(words)).departure].final_cost = 0;
  return graph;
}

// The arcs of gaps have come through the expansion as epsilons.
void GiveGapsFrames(Wfst& graph, int gap_id) {
  std::vector<bool> is_gap(graph.states.size());
  ForEachArc(graph, [&](Wfst::Arc& arc) {
    if (arc.output == kEpsilon || Label::From(arc.output).kind < kGap) return;
    arc.input = gap_id;
    is_gap[arc.to] = true;
  });
  for (int state = 0; state < graph.num_states(); ++state) {
    if (is_gap[state]) graph.states[state].arcs.push_back({.input = gap_id, .to = state});
  }
}

}  // namespace

Label Label::From(int number) {
  return {static_cast<Kind>((number - 1) % kKinds), (number - 1) / kKinds};
}

int Label::ToNumber() const { return 1 + word * kKinds + static_cast<int>(kind); }

SearchGraph TranscriptGraph::Compile(std::span<const SpokenWord> words, int silence,
                                     const Tree& tree, const TransitionModel& model) {
  // As a gap has no costs of transitions, a phone must have none.
  Wfst graph = ExpandPhones(PhoneGraph(words, silence), tree, model, {0, 0});
  GiveGapsFrames(graph, GapId(model));
  SearchGraph result(FlatWfst::From(graph), model);
  result.AddId(model.NumPdfs());
  return result;
}

}  // namespace jebena
