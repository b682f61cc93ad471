#include "lang/expansion.h"

#include <cmath>
#include <optional>
#include <utility>

#include "base/error.h"
#include "fst/algorithms/algorithms.h"
#include "fst/numbering.h"

namespace jebena {
namespace {

constexpr int kNone = -1;

// The arcs out of each state of a phone's HMM in some context, without self-loops.
using HmmArcs = std::vector<std::vector<Wfst::Arc>>;

// Slides the tree's window along phones. A history is the window without its newest phone.
class Contexts {
 public:
  static constexpr int kFirstHistory = 0;

  struct Step {
    int history = 0;
    int hmm = kNone;  // Of the central phone, which may not have arrived yet.
  };

  Contexts(const Tree& tree, const TransitionModel& model, float transition_scale)
      : tree_(tree), model_(model), transition_scale_(transition_scale) {
    histories_.Number(std::vector<int>(tree.context_width() - 1, 0));
  }

  Step Advance(int history, int phone) {
    if (const auto found = steps_.find({history, phone}); found != steps_.end()) {
      return found->second;
    }
    std::vector<int> window = histories_.KeyOf(history);
    window.push_back(phone);
    const Step step{histories_.Number({window.begin() + 1, window.end()}), NumberHmm(window)};
    return steps_[{history, phone}] = step;
  }

  [[nodiscard]] const HmmArcs& hmm(int number) const { return hmms_[number]; }

 private:
  // Windows that give the same tuples share a number.
  int NumberHmm(const std::vector<int>& window) {
    const int phone = window[tree_.central_position()];
    if (phone == 0) return kNone;
    const Hmm& hmm = model_.topology().HmmOf(phone);
    std::vector<int> key = {phone};
    HmmArcs arcs;
    for (int state = 0; state < Size(hmm); ++state) {
      std::optional<TransitionState> tuple;
      if (hmm[state].emits()) {
        tuple.emplace(model_,
                      TransitionModel::Tuple{phone, state, Pdf(window, hmm[state].forward_class),
                                             Pdf(window, hmm[state].self_loop_class)});
        key.push_back(tuple->first_id());
      }
      arcs.push_back(ArcsOf(hmm, state, tuple));
    }
    if (model_.topology().IsCtc()) {
      const bool repeats = window.size() > 1 && window.front() == window.back();
      std::erase_if(arcs[kCtcEntry],
                    [&](const Wfst::Arc& arc) { return (arc.to == kCtcRepeatedToken) != repeats; });
      key.push_back(repeats ? 1 : 0);
    }
    const int number = hmm_numbers_.Number(key);
    if (number == Size(hmms_)) hmms_.push_back(std::move(arcs));
    return number;
  }

  [[nodiscard]] std::vector<Wfst::Arc> ArcsOf(const Hmm& hmm, int state,
                                              const std::optional<TransitionState>& tuple) const {
    std::vector<Wfst::Arc> arcs;
    for (int place = 0; place < Size(hmm[state].transitions); ++place) {
      const auto& [destination, probability] = hmm[state].transitions[place];
      if (destination == state) continue;
      const int id = tuple ? tuple->first_id() + place : kEpsilon;
      const float cost =
          tuple ? tuple->Cost(id) - tuple->NonSelfLoopCost() : -std::log(probability);
      arcs.push_back({.input = id, .cost = transition_scale_ * cost, .to = destination});
    }
    return arcs;
  }

  [[nodiscard]] int Pdf(const std::vector<int>& window, int pdf_class) const {
    if (const std::optional<int> pdf = tree_.Pdf(window, pdf_class)) return *pdf;
    std::string phones;
    for (const int phone : window) phones += fmt::format(" {}", phone);
    throw Error("the tree has no pdf of class {} for the window of phones{}", pdf_class, phones);
  }

  const Tree& tree_;
  const TransitionModel& model_;
  float transition_scale_;
  Numbering<std::vector<int>> histories_;
  Numbering<std::vector<int>> hmm_numbers_;
  std::vector<HmmArcs> hmms_;
  PairMap<Step> steps_;
};

// Splits states by history. Phones become the numbers of their HMMs, as labels below 0: ~number.
// A phone's HMM comes `delay` phones late, so that many steps past each final state flush the last.
Wfst AddContext(const Wfst& phones, Contexts& contexts, int delay,
                const std::set<int>& disambig_symbols, int num_ids) {
  const int end = Size(phones.states);
  PairNumbering states;
  Wfst result{.start = states.Number({phones.start, Contexts::kFirstHistory})};
  for (int number = 0; number < states.size(); ++number) {
    const int from = states.KeyOf(number).first;
    const int history = states.KeyOf(number).second;
    Wfst::State& state = result.states.emplace_back();
    const auto add_phone = [&](const Wfst::Arc& arc) {
      const Contexts::Step step = contexts.Advance(history, arc.input);
      state.arcs.push_back({step.hmm == kNone ? kEpsilon : ~step.hmm, arc.output, arc.cost,
                            states.Number({arc.to, step.history})});
    };
    const auto finish = [&](int steps_done, float cost) {
      if (steps_done < delay) return add_phone({.cost = cost, .to = end + steps_done + 1});
      state.final_cost = cost;
    };
    if (from > end) {
      finish(from - end, 0);
      continue;
    }
    state.arcs.reserve(phones.states[from].arcs.size());
    for (const Wfst::Arc& arc : phones.states[from].arcs) {
      if (arc.input != kEpsilon && !disambig_symbols.contains(arc.input)) {
        add_phone(arc);
      } else {
        state.arcs.push_back({arc.input == kEpsilon ? kEpsilon : num_ids + arc.input, arc.output,
                              arc.cost, states.Number({arc.to, history})});
      }
    }
    if (phones.states[from].is_final()) finish(0, phones.states[from].final_cost);
  }
  return result;
}

// Arcs with one HMM and one end share the inner states of that HMM.
void ReplaceByHmms(Wfst& graph, const Contexts& contexts) {
  const int outer_states = Size(graph.states);
  PairNumbering copies;
  PairNumbering inner_states;
  const auto add_arcs = [&](std::vector<Wfst::Arc>& arcs, int hmm_state, const Wfst::Arc& whole) {
    const HmmArcs& hmm = contexts.hmm(~whole.input);
    for (const Wfst::Arc& arc : hmm[hmm_state]) {
      int to = whole.to;
      if (arc.to != Size(hmm) - 1) {
        to = outer_states + inner_states.Number({copies.Number({whole.input, whole.to}), arc.to});
      }
      arcs.push_back({arc.input, whole.output, whole.cost + arc.cost, to});
    }
  };
  std::vector<Wfst::Arc> replaced;
  for (Wfst::State& state : graph.states) {
    replaced.clear();
    for (const Wfst::Arc& arc : state.arcs)
      arc.input < 0 ? add_arcs(replaced, 0, arc) : replaced.push_back(arc);
    state.arcs = replaced;
  }
  for (int inner = 0; inner < inner_states.size(); ++inner) {
    const auto [copy, hmm_state] = inner_states.KeyOf(inner);
    const auto [label, to] = copies.KeyOf(copy);
    add_arcs(graph.states.emplace_back().arcs, hmm_state, {.input = label, .to = to});
  }
}

// The tuple whose self-loop may follow the arc.
int TupleOf(const Wfst::Arc& arc, const TransitionModel& model) {
  return arc.input == kEpsilon ? kNone : model.TransitionOf(arc.input).tuple;
}

std::vector<bool> EnteredBySeveralTuples(const Wfst& graph, const TransitionModel& model) {
  std::vector<std::optional<int>> first(graph.states.size());
  std::vector<bool> several(graph.states.size());
  ForEachArc(graph, [&](const Wfst::Arc& arc) {
    const int tuple = TupleOf(arc, model);
    if (!first[arc.to]) first[arc.to] = tuple;
    if (first[arc.to] != tuple) several[arc.to] = true;
  });
  return several;
}

}  // namespace

Wfst ExpandWithoutSelfLoops(const Wfst& phones, const Tree& tree, const TransitionModel& model,
                            float transition_scale, const std::set<int>& disambig_symbols) {
  if (phones.empty()) return {};
  Contexts contexts(tree, model, transition_scale);
  const int delay = tree.context_width() - 1 - tree.central_position();
  Wfst result = AddContext(phones, contexts, delay, disambig_symbols, model.num_ids());
  ReplaceByHmms(result, contexts);
  return result;
}

Wfst AddSelfLoops(const Wfst& graph, const TransitionModel& model, float self_loop_scale,
                  int max_copied_arcs) {
  if (graph.empty()) return {};
  const std::vector<bool> is_split = EnteredBySeveralTuples(graph, model);
  PairNumbering states;  // A state of the graph, and the tuple that entered it.
  Wfst result{.start = states.Number({graph.start, kNone})};
  for (int number = 0; number < states.size(); ++number) {
    const auto [from, tuple] = states.KeyOf(number);
    const Wfst::State& original = graph.states[from];
    Wfst::State& state = result.states.emplace_back();
    const bool shares_arcs =
        tuple != kNone && is_split[from] && Size(original.arcs) > max_copied_arcs;
    state.arcs.reserve(1 + (shares_arcs ? 1 : original.arcs.size()));
    float non_self_loop_cost = 0;
    if (tuple != kNone) {
      const TransitionState view(model, tuple);
      non_self_loop_cost = self_loop_scale * view.NonSelfLoopCost();
      if (const int id = view.loop_id(); id != TransitionState::kNoLoop) {
        state.arcs.push_back({id, kEpsilon, self_loop_scale * view.Cost(id), number});
      }
      if (shares_arcs) {
        state.arcs.push_back({.cost = non_self_loop_cost, .to = states.Number({from, kNone})});
        continue;
      }
    }
    state.final_cost = original.final_cost + non_self_loop_cost;
    for (const Wfst::Arc& arc : original.arcs) {
      const int to = states.Number({arc.to, TupleOf(arc, model)});
      state.arcs.push_back({arc.input, arc.output, arc.cost + non_self_loop_cost, to});
    }
  }
  return result;
}

Wfst ExpandPhones(const Wfst& phones, const Tree& tree, const TransitionModel& model,
                  const TransitionScales& scales) {
  return AddSelfLoops(ExpandWithoutSelfLoops(Connect(phones), tree, model, scales.transition),
                      model, scales.self_loop);
}

}  // namespace jebena
