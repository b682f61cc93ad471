// Forced alignment: the best path through the graph of one transcript.
#pragma once

#include "decode/search/decoder.h"
#include "hmm/transition-costs.h"
#include "matrix/streamed-matrix.h"

namespace jebena {

struct AlignOptions {
  void Bind(Options& options);
  void Validate() const;

  float beam = 200;
  float retry_beam = 0;
  bool careful = false;
  TransitionScales scales;
};

class Aligner {
 public:
  struct Result {
    std::vector<int> ids;
    Vector scores;  // The scaled one of each frame.
    double cost = 0;
  };

  Aligner(const TransitionModel& model, const AlignOptions& options);

  // Adds the costs of the transitions, which a training graph lacks.
  void Adapt(FlatWfst& graph) const;

  // Finding no path is an ItemError.
  [[nodiscard]] Result Align(const SearchGraph& graph, const StreamedMatrix& scores) const;

 private:
  AlignOptions options_;
  Vector transition_costs_;
};

}  // namespace jebena
