// A decoding graph, laid out for the search: each state's emitting arcs come before its epsilon
// arcs, and all lie in one array.
#pragma once

#include <optional>
#include <vector>

#include "fst/flat-wfst.h"
#include "hmm/transition-model.h"

namespace jebena {

class SearchGraph {
 public:
  struct State {
    [[nodiscard]] bool has_its_arcs() const { return end >= 0; }

    int first_emitting;
    int first_epsilon;
    int end;
    int depth;  // The most epsilon arcs that lead here in a row. Such arcs only go deeper.
  };

  // The input labels are transition ids of the model. Throws if epsilon arcs form a cycle.
  SearchGraph(FlatWfst graph, const TransitionModel& model);

  [[nodiscard]] int start() const { return start_; }
  [[nodiscard]] int max_depth() const { return max_depth_; }
  [[nodiscard]] const std::vector<State>& states() const { return states_; }
  [[nodiscard]] const std::vector<Wfst::Arc>& arcs() const { return arcs_; }
  // Per transition id.
  [[nodiscard]] const std::vector<int>& pdfs() const { return pdfs_; }
  [[nodiscard]] const std::vector<float>& final_costs() const { return final_costs_; }

  // Makes the input label after the last transition id stand for this column of the scores.
  void AddId(int pdf) { pdfs_.push_back(pdf); }

  // The frames of the shortest path, if there is a path.
  [[nodiscard]] std::optional<int> FewestFrames() const;

  // These build a graph as it is searched. It starts at state 0.
  SearchGraph(const TransitionModel& model, int max_depth);
  void AddState(float final_cost, int depth);
  void SetArcs(int state, std::span<const Wfst::Arc> arcs);
  void Clear();

 private:
  // Those of the array from `first` to `end`.
  void AssignArcs(int state, int first, int end);

  int start_ = 0;
  int max_depth_ = 0;
  std::vector<State> states_;
  std::vector<Wfst::Arc> arcs_;
  std::vector<int> pdfs_ = {0};
  std::vector<float> final_costs_;
};

}  // namespace jebena
