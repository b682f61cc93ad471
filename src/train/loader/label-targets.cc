// Posteriors as targets, for the objectives of frame-objective.h.
#include <algorithm>

#include "examples/make-examples.h"
#include "examples/merge.h"
#include "matrix/posterior.h"
#include "train/loader/matrix-cache.h"
#include "train/loader/targets.h"

namespace jebena {
namespace {

class LabelIndexer final : public TargetIndexer {
 public:
  LabelIndexer(int classes, const InputOptions& options, const std::string& table)
      : classes_(classes),
        is_audio_(options.IsAudio()),
        step_(options.subsampling),
        table_(table) {}

  int Store(const std::string& key, int frames, const std::function<Writer&()>& begin) override {
    const Posterior& posterior = table_.At(key);
    const GeneralMatrix labels = WithContext(table_.name(), [&] {
      GeneralMatrix matrix(posterior.ToSparse(classes_));
      Require(!is_audio_ || matrix.rows() == 1,
              "a clip of audio takes one posterior for all its frames, found {}", matrix.rows());
      CheckTargets(matrix, matrix.rows() == 1 ? 1 : frames, step_, MakeOptions().targets_tolerance);
      return matrix;
    });
    Encode(begin(), labels);
    return 1;
  }

  void Close() override { table_.Close(); }

 private:
  int classes_;
  bool is_audio_;
  int step_;
  TableLookup<Posterior> table_;
};

// The clip's own frames get its label. A file's decision is the sum over its frames, so the silence
// around it must not vote: its target is that all classes are equally likely.
GeneralMatrix SpreadOverClip(const SparseMatrix& label, const LoadedDraw& loaded, int step) {
  constexpr int kMaxClassesPerFrame = 16;  // Of more, each frame gets some.
  const int classes = label.cols();
  const int count = std::min(classes, kMaxClassesPerFrame);
  Random random(DeriveSeed(loaded.draw.seed, "labels"));
  SparseMatrix labels(classes);
  std::vector<SparseElement> even(count);
  for (int t = 0; t < loaded.draw.chunk.frames; t += step) {
    if (t + step > loaded.input.first_own_frame && t < loaded.input.end_own_frame) {
      labels.AppendRow(label.Row(0));
      continue;
    }
    const int first = random.Integer(0, classes - 1);
    for (int i = 0; i < count; ++i)
      even[i] = {(first + i) % classes, 1 / static_cast<float>(count)};
    std::ranges::sort(even, {}, &SparseElement::index);
    labels.AppendRow(even);
  }
  return GeneralMatrix(std::move(labels));
}

// Whether the network has one result for a clip, at t = 0. Global pooling has no other. Statistics
// pooling has one at every time, so there a speaker model is known by its margin softmax.
bool PoolsClip(const Network& network) {
  const auto pools = [](const NamedComponent& named) {
    return named.component->Type() == "StatisticsPoolingComponent";
  };
  return HasOneRow(network, "output") ||
         (network.nodes[network.FindNode("output")].objective == ObjectiveKind::kSoftmax &&
          std::ranges::any_of(network.components, pools));
}

class LabelTargets final : public Targets {
 public:
  LabelTargets(const Network& network, const InputOptions& options)
      : network_(network),
        context_(ContextOf(network)),
        is_audio_(options.IsAudio()),
        is_pooled_(PoolsClip(network)),
        step_(options.subsampling) {}

  [[nodiscard]] Minibatch MakeMinibatch(std::span<const LoadedDraw> loaded) override {
    std::vector<Example> examples(loaded.size());
    for (size_t i = 0; i < loaded.size(); ++i) {
      loaded[i].AppendInput(examples[i].ios, context_);
      examples[i].ios.push_back(OutputOf(loaded[i]));
    }
    return jebena::MakeMinibatch(network_, MergeExamples(examples));
  }

 private:
  ExampleIo OutputOf(const LoadedDraw& loaded) {
    const std::string& location = loaded.entry.targets;
    const MatrixCache::Pointer stored =
        is_audio_ ? std::make_shared<const GeneralMatrix>(ReadObject<GeneralMatrix>(location))
                  : cache_.Read(location);
    Require(stored->sparse() != nullptr && (!is_audio_ || stored->rows() == 1),
            "{}: the index was made with other options", location);
    if (stored->rows() > 1) return CutOutput(*stored, loaded.draw.chunk, step_);
    if (is_pooled_) return MakeIo("output", *stored, 0, step_);
    return MakeIo("output", SpreadOverClip(*stored->sparse(), loaded, step_), 0, step_);
  }

  const Network& network_;
  Context context_;
  bool is_audio_;
  bool is_pooled_;
  int step_;
  MatrixCache cache_;
};

}  // namespace

std::unique_ptr<TargetIndexer> MakeLabelIndexer(const Network& network, const InputOptions& options,
                                                const std::string& table) {
  return std::make_unique<LabelIndexer>(OutputDim(network, "output"), options, table);
}

std::unique_ptr<Targets> MakeLabelTargets(const Network& network, const InputOptions& options) {
  return std::make_unique<LabelTargets>(network, options);
}

}  // namespace jebena
