#include <algorithm>

#include "nnet/model/fine-tuning.h"
#include "train/loader/targets.h"

namespace jebena {
namespace {

class DistillationTargets final : public Targets {
 public:
  DistillationTargets(std::unique_ptr<Targets> targets, const Network& network,
                      const InputOptions& options)
      : targets_(std::move(targets)),
        network_(network),
        context_(ContextOf(network)),
        step_(options.subsampling),
        dim_(
            WithContext("--distillation", [&] { return OutputDim(network, kDistillationOutput); })),
        weight_(options.distillation / static_cast<float>(dim_)) {}

  [[nodiscard]] Minibatch MakeMinibatch(std::span<const LoadedDraw> loaded) override {
    Minibatch minibatch = targets_->MakeMinibatch(loaded);
    if (!loaded.front().input.scrambled) return minibatch;
    std::vector<ExampleIo> inputs;
    std::vector<Index> outputs;
    SparseMatrix zeros(dim_);
    for (int i = 0; i < Size(loaded); ++i) {
      const int n = minibatch.sequences + i;
      const size_t first = inputs.size();
      LoadedDraw{loaded[i].draw, {}, *loaded[i].input.scrambled}.AppendInput(inputs, context_);
      for (ExampleIo& io : std::span(inputs).subspan(first)) {
        for (Index& index : io.indexes) index.n = n;
      }
      for (int t = 0; t < loaded[i].draw.chunk.frames; t += step_) {
        outputs.push_back({n, t});
        zeros.AppendRow({});
      }
    }
    for (int input = 0; input < Size(minibatch.inputs); ++input) {
      AppendRows(inputs, minibatch.request.inputs[input], minibatch.inputs[input]);
    }
    const Vector weights(outputs.size(), weight_);
    ExampleIo output{std::string(kDistillationOutput), std::move(outputs),
                     GeneralMatrix(std::move(zeros))};
    AddIo(network_, output, weights, minibatch);
    return minibatch;
  }

 private:
  // Those of the ios that have the node's name.
  static void AppendRows(const std::vector<ExampleIo>& ios, NodeIndexes& node, Matrix& rows) {
    Vector values(rows.values().begin(), rows.values().end());
    for (const ExampleIo& io : ios) {
      if (io.name != node.name) continue;
      node.indexes.insert(node.indexes.end(), io.indexes.begin(), io.indexes.end());
      const Matrix more = io.values.ToDense();
      values.insert(values.end(), more.values().begin(), more.values().end());
    }
    if (!node.mask.empty()) node.mask.resize(node.indexes.size(), true);
    rows = Matrix(Size(node.indexes), rows.cols(), std::move(values));
  }

  std::unique_ptr<Targets> targets_;
  const Network& network_;
  Context context_;
  int step_;
  int dim_;
  float weight_;  // Of each squared difference.
};

}  // namespace

std::unique_ptr<Targets> WithDistillation(std::unique_ptr<Targets> targets, const Network& network,
                                          const InputOptions& options) {
  if (options.distillation == 0) return targets;
  return std::make_unique<DistillationTargets>(std::move(targets), network, options);
}

}  // namespace jebena
