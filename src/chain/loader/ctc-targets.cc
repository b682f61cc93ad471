#include "chain/loader/ctc-targets.h"

#include "chain/loader/flat-start-targets.h"
#include "chain/objective/ctc-objective.h"
#include "io/table-lookup.h"

namespace jebena {
namespace {

class CtcIndexer final : public TargetIndexer {
 public:
  CtcIndexer(int outputs, int blank, int step, const std::string& table)
      : outputs_(outputs), blank_(blank), step_(step), labels_(table) {
    Require(blank >= 0 && blank < outputs, "--ctc-blank must be from 0 to {}, found {}",
            outputs - 1, blank);
  }

  int Store(const std::string& key, int frames, const std::function<Writer&()>& begin) override {
    const std::vector<int>& labels = labels_.At(key);
    int needed = std::max(Size(labels), 1);
    for (int i = 0; i < Size(labels); ++i) {
      Require(labels[i] >= 0 && labels[i] < outputs_ && labels[i] != blank_,
              "{}: labels go from 0 to {}, without the blank {}; found {}", labels_.name(),
              outputs_ - 1, blank_, labels[i]);
      if (i > 0 && labels[i] == labels[i - 1]) ++needed;
    }
    const int output_frames = CeilDivide(frames, step_);
    if (needed > output_frames) {
      throw ItemError(
          "the transcript is too long for the audio: it needs {} output frames, and there are {}",
          needed, output_frames);
    }
    Encode(begin(), Supervision{.frames = output_frames,
                                .labels = outputs_,
                                .end_to_end = true,
                                .graphs = {CtcGraph(labels, blank_)}});
    return (needed - 1) * step_ + 1;
  }

  void Close() override { labels_.Close(); }

 private:
  int outputs_;
  int blank_;
  int step_;
  TableLookup<std::vector<int>> labels_;
};

class CtcTargets final : public Targets {
 public:
  CtcTargets(Backend& backend, const Network& network, int step)
      : network_(network),
        context_(ContextOf(network)),
        step_(step),
        outputs_(OutputDim(network, "output")),
        numerator_(backend) {}

  [[nodiscard]] Minibatch MakeMinibatch(std::span<const LoadedDraw> loaded) override {
    ChainExample example = WithStoredSupervision(loaded, context_, step_);
    for (const ChainOutput& output : example.outputs) {
      Require(output.supervision.labels == outputs_,
              "the index is for {} outputs, but the network has {}", output.supervision.labels,
              outputs_);
    }
    Minibatch minibatch;
    for (ExampleIo& io : example.inputs) AddIo(network_, io, {}, minibatch);
    ChainTargets targets(example.outputs);
    minibatch.request.outputs.push_back({"output", targets.indexes});
    minibatch.objectives.push_back(
        std::make_unique<CtcObjective>(0, std::move(targets), numerator_));
    return minibatch;
  }

 private:
  const Network& network_;
  Context context_;
  int step_;
  int outputs_;
  Numerator numerator_;
};

}  // namespace

std::unique_ptr<TargetIndexer> MakeCtcIndexer(const Network& network, int blank, int subsampling,
                                              const std::string& table) {
  return std::make_unique<CtcIndexer>(OutputDim(network, "output"), blank, subsampling, table);
}

std::unique_ptr<Targets> MakeCtcTargets(Backend& backend, const Network& network, int subsampling) {
  return std::make_unique<CtcTargets>(backend, network, subsampling);
}

}  // namespace jebena
