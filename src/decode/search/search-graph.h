// A decoding graph, laid out for the search: all arcs in one array, state after state, with each
// state's emitting arcs before its epsilon arcs, and the labels apart.
#pragma once

#include <vector>

#include "hmm/transition-model.h"
#include "wfst/wfst.h"

namespace jebena {

class SearchGraph {
 public:
  struct Arc {
    int pdf;  // Unused on an epsilon arc.
    float cost;
    int to;
  };

  struct Labels {
    int id;
    int word;
  };

  struct State {
    int first_emitting;
    int first_epsilon;
    int end;
    int depth;  // The most epsilon arcs that lead here in a row. Such arcs only go deeper.
  };

  // Throws if an input label is no transition id of the model, or if epsilon arcs form a cycle.
  SearchGraph(const Wfst& graph, const TransitionModel& model);

  [[nodiscard]] int start() const { return start_; }
  [[nodiscard]] int max_depth() const { return max_depth_; }
  [[nodiscard]] const std::vector<State>& states() const { return states_; }
  [[nodiscard]] const std::vector<Arc>& arcs() const { return arcs_; }
  [[nodiscard]] const std::vector<Labels>& labels() const { return labels_; }
  [[nodiscard]] const std::vector<float>& final_costs() const { return final_costs_; }

  // The frames of the shortest path, if there is a path.
  [[nodiscard]] std::optional<int> FewestFrames() const;

 private:
  void MeasureDepths();

  int start_;
  int max_depth_ = 0;
  std::vector<State> states_;
  std::vector<Arc> arcs_;
  std::vector<Labels> labels_;
  std::vector<float> final_costs_;
};

}  // namespace jebena
