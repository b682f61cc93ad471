// Runs an acoustic model: features to scaled log-likelihoods, as a decodable does in Kaldi.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "decode/search/search-graph.h"
#include "nnet/inference/frame-computer.h"
#include "nnet/model/acoustic-model.h"

namespace jebena {

class Scorer {
 public:
  // Those of a FrameComputer, with the default scale of a decoder.
  static FrameOptions DefaultOptions();

  Scorer(Device device, const std::string& model_name, const FrameOptions& options);

  [[nodiscard]] const TransitionModel& transitions() const { return model_.transitions; }

  // If a graph does not fit the model, the error names both files.
  [[nodiscard]] SearchGraph ReadGraph(std::string_view name) const;

  // Of one utterance, which is not empty.
  Matrix Score(const std::string& key, Matrix features);

  // These call `consume` for each utterance. It must take every row before it may skip the
  // utterance with an ItemError. `tally` is that of an UtteranceSource.
  void ForEachUtterance(
      std::string_view features,
      const std::function<void(const std::string& key, const StreamedMatrix& scores)>& consume,
      Tally* tally = nullptr);
  // In the order of a table of graphs. `adapt` may change each graph first.
  void ForEachGraph(std::string_view graphs, std::string_view features,
                    const std::function<void(FlatWfst&)>& adapt,
                    const std::function<void(const std::string& key, const SearchGraph& graph,
                                             const StreamedMatrix& scores)>& consume,
                    Tally* tally = nullptr);

 private:
  void RequireValidIds(const FlatWfst& graph) const;

  std::string model_name_;
  AcousticModel model_;  // Its network moves into the computer.
  FrameComputer computer_;
};

}  // namespace jebena
