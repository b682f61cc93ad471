#include "chain/prepare/end-to-end.h"

#include <utility>

#include "chain/prepare/pdf-graph.h"

namespace jebena {

EndToEndSupervisor::EndToEndSupervisor(std::string model_file,
                                       const std::optional<std::string>& normalization)
    : model_file_(std::move(model_file)),
      model_(ReadObject<TransitionModel>(model_file_)),
      pdfs_(model_.NumPdfs()) {
  if (normalization) normalizer_.emplace(*normalization, 1);
}

Supervision EndToEndSupervisor::Make(const Wfst& training_graph, int frames) {
  Supervision supervision{.frames = frames, .labels = pdfs_, .end_to_end = true};
  Wfst& graph = supervision.graphs.emplace_back(InputAcceptor(training_graph));
  WithContext(fmt::format("its graph is not for {}", model_file_),
              [&] { MapToPdfs(graph, model_); });
  MakeStartFirst(graph);
  RequireFits(graph, frames);
  if (normalizer_) {
    normalizer_->Apply(supervision);
    // The shortest path may be one that the phone language model lacks.
    RequireFits(supervision.graphs.front(), frames);
  }
  return supervision;
}

}  // namespace jebena
