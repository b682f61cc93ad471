#include "chain/loader/flat-start-targets.h"

#include "chain/examples/chain-merge.h"
#include "chain/objective/chain-minibatches.h"
#include "chain/prepare/end-to-end.h"
#include "chain/prepare/pdf-graph.h"
#include "fst/wfst-codec.h"
#include "io/table-lookup.h"

namespace jebena {
namespace {

class FlatStartIndexer final : public TargetIndexer {
 public:
  FlatStartIndexer(const std::string& folder, int step, const std::string& table)
      : step_(step),
        supervisor_(folder + "/0.mdl", folder + "/normalization.fst"),
        graphs_(table) {}

  int Store(const std::string& key, int frames, const std::function<Writer&()>& begin) override {
    const Supervision supervision = supervisor_.Make(graphs_.At(key), CeilDivide(frames, step_));
    Encode(begin(), supervision);
    return (MinFrames(supervision.graphs.front()) - 1) * step_ + 1;
  }

  void Close() override { graphs_.Close(); }

 private:
  int step_;
  EndToEndSupervisor supervisor_;
  TableLookup<Wfst> graphs_;
};

class FlatStartTargets final : public Targets {
 public:
  FlatStartTargets(Backend& backend, const Network& network, const std::string& folder, int step,
                   const ChainOptions& options)
      : network_(network),
        context_(ContextOf(network)),
        step_(step),
        minibatches_(backend, network, folder + "/den.fst", options) {}

  [[nodiscard]] Minibatch MakeMinibatch(std::span<const LoadedDraw> loaded) override {
    return minibatches_.Make(network_, WithStoredSupervision(loaded, context_, step_));
  }

 private:
  const Network& network_;
  Context context_;
  int step_;
  ChainMinibatches minibatches_;
};

// With no alignment, the outputs may fall on other frames of the input each time.
int ShiftOf(const Draw& draw, int step) {
  return draw.variation == Variation::kPlain ? 0 : static_cast<int>(draw.seed % step) - step / 2;
}

}  // namespace

ChainExample WithStoredSupervision(std::span<const LoadedDraw> loaded, const Context& context,
                                   int subsampling) {
  std::vector<ChainExample> examples(loaded.size());
  for (size_t i = 0; i < loaded.size(); ++i) {
    const Draw& draw = loaded[i].draw;
    auto supervision = ReadObject<Supervision>(loaded[i].entry.targets);
    supervision.frames = Size(draw.chunk.weights);
    loaded[i].AppendInput(examples[i].inputs, context, ShiftOf(draw, subsampling));
    examples[i].outputs.push_back(
        MakeOutput(std::move(supervision), draw.chunk.weights, subsampling));
  }
  return MergeExamples(examples);
}

std::unique_ptr<TargetIndexer> MakeFlatStartIndexer(const std::string& folder, int subsampling,
                                                    const std::string& table) {
  return std::make_unique<FlatStartIndexer>(folder, subsampling, table);
}

std::unique_ptr<Targets> MakeFlatStartTargets(Backend& backend, const Network& network,
                                              const std::string& folder, int subsampling,
                                              const ChainOptions& options) {
  return std::make_unique<FlatStartTargets>(backend, network, folder, subsampling, options);
}

}  // namespace jebena
