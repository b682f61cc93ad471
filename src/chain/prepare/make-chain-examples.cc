#include "chain/prepare/make-chain-examples.h"

#include <cmath>
#include <cstdlib>
#include <utility>

#include "base/log.h"
#include "chain/examples/chain-example.h"
#include "chain/prepare/end-to-end.h"
#include "chain/prepare/normalizer.h"
#include "chain/prepare/pdf-graph.h"
#include "chain/prepare/timed-graph.h"
#include "chain/prepare/unconstrained.h"
#include "fst/wfst-codec.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

using Piece = UtteranceCutter::Piece;

ChainExample MakeExample(Piece& piece, Supervision supervision, int step) {
  ChainExample example{.inputs = std::move(piece.inputs)};
  example.outputs.push_back(
      MakeOutput(std::move(supervision), std::move(piece.chunk.weights), step));
  return example;
}

// Turns an utterance and its supervision into examples.
class ChunkMaker {
 public:
  explicit ChunkMaker(const ChainChunkOptions& options)
      : options_(options), step_(options.cut.chunks.subsampling), cutter_(options.cut) {
    if (options.normalization)
      normalizer_.emplace(*options.normalization, options.normalization_scale);
    if (!options.model.empty()) model_ = ReadObject<TransitionModel>(options.model);
    if (!options.deriv_weights.empty()) deriv_weights_.emplace(options.deriv_weights);
  }

  std::vector<TableEntry<ChainExample>> Make(const std::string& key, const GeneralMatrix& features,
                                             const Supervision& whole) {
    Check(whole, features.rows());
    const Vector weights = DerivWeights(key, whole.frames);
    const std::vector<int> times = StateTimes(whole.graphs.front());
    std::vector<TableEntry<ChainExample>> examples;
    const int supervised = std::min(CeilDivide(features.rows(), step_), whole.frames) * step_;
    for (Piece& piece : cutter_.Cut(key, features, supervised)) {
      const FrameChunk& chunk = piece.chunk;
      const int first = chunk.first_frame / step_;
      Supervision part{
          .weight = whole.weight, .frames = chunk.frames / step_, .labels = whole.labels};
      if (part.frames == 0) throw ItemError("its {} frames make no output frame", chunk.frames);
      part.graphs.push_back(CutFrames(whole.graphs.front(), times, first, first + part.frames));
      Complete(part, piece.key);
      for (int frame = 0; frame < part.frames; ++frame)
        piece.chunk.weights[frame] *= weights[first + frame];
      if (options_.long_keys) {
        piece.key +=
            fmt::format("-{}-{}-{}-v1", chunk.left_context, chunk.frames, chunk.right_context);
      }
      examples.push_back({piece.key, MakeExample(piece, std::move(part), step_)});
    }
    return examples;
  }

  void Finish() {
    if (deriv_weights_) deriv_weights_->Close();
    Require(normalized_ > 0 || last_failure_.empty(), "no chunk could be normalised; the last: {}",
            last_failure_);
    cutter_.Finish();
  }

 private:
  void Check(const Supervision& whole, int input_frames) const {
    Require(!whole.end_to_end && whole.sequences == 1,
            "expected the supervision of one utterance, as chain-get-supervision writes it");
    Require(
        !model_ || model_->num_ids() == whole.labels,
        "its supervision has {} labels, and {} has {} transition ids; it needs the same model, and "
        "chain-get-supervision --convert-to-pdfs=false",
        whole.labels, options_.model, model_ ? model_->num_ids() : 0);
    const int wanted = CeilDivide(input_frames, step_);
    if (std::abs(whole.frames - wanted) > options_.supervision_tolerance) {
      throw ItemError(
          "its supervision has {} frames, and its features make {} with "
          "--frame-subsampling-factor={}",
          whole.frames, wanted, step_);
    }
  }

  Vector DerivWeights(const std::string& key, int frames) {
    Vector weights = deriv_weights_ ? deriv_weights_->At(key) : Vector(frames, 1);
    if (std::abs(Size(weights) - frames) > options_.supervision_tolerance) {
      throw ItemError("{} has {} weights, and the supervision has {} frames",
                      options_.deriv_weights, weights.size(), frames);
    }
    for (const float weight : weights) {
      if (!std::isfinite(weight))
        throw ItemError("{} has the weight {}", options_.deriv_weights, weight);
    }
    weights.resize(frames);
    return weights;
  }

  // A freshly cut graph may have a sequence many times. Every branch here determinises it.
  void Complete(Supervision& part, const std::string& key) {
    if (!model_ && Normalize(part, key)) return;
    part.graphs.front() = DeterminizeAndMinimize(std::move(part.graphs.front()));
    if (part.graphs.front().empty()) throw ItemError("its supervision has no path");
    if (!model_) return;
    Random random(DeriveSeed(options_.cut.seed, key));
    part = Unconstrained(std::move(part), *model_, random);
    Normalize(part, key);
  }

  // Whether it was done.
  bool Normalize(Supervision& part, const std::string& key) {
    if (!normalizer_) return false;
    try {
      normalizer_->Apply(part);
      ++normalized_;
      return true;
    } catch (const ItemError& error) {
      last_failure_ = fmt::format("key {}: {}", Quote(key), error.what());
      Warn("Writing a chunk that is not normalised: {}", last_failure_);
      return false;
    }
  }

  const ChainChunkOptions& options_;
  int step_;
  UtteranceCutter cutter_;
  std::optional<SupervisionNormalizer> normalizer_;
  std::optional<TransitionModel> model_;
  std::optional<TableLookup<Vector>> deriv_weights_;
  int64_t normalized_ = 0;
  std::string last_failure_;
};

}  // namespace

void ChainChunkOptions::Bind(Options& options) {
  cut.Bind(options);
  BindNormalizationScale(options, normalization_scale);
  options.Bind("transition-model", model,
               "Makes unconstrained chunks, after chain-get-supervision --convert-to-pdfs=false");
  options.Bind("deriv-weights-rspecifier", deriv_weights,
               "Table of a factor on the derivative of each output frame");
  options.Bind("supervision-length-tolerance", supervision_tolerance,
               "Output frames by which features, supervision and those weights may differ");
  options.Bind("long-key", long_keys, "Add the contexts and the size of each chunk to its key");
}

void MakeChunkedExamples(const MakeTables& tables, const ChainChunkOptions& options) {
  ChunkMaker maker(options);
  TableReader<GeneralMatrix> utterances(tables.features);
  TableLookup<Supervision> supervisions(tables.targets);
  TableWriter<ChainExample> writer(tables.examples);
  ForEachEntry(utterances, [&](const std::string& key, const GeneralMatrix& features) {
    for (const TableEntry<ChainExample>& entry : maker.Make(key, features, supervisions.At(key))) {
      writer.Write(entry.key, entry.value);
    }
  });
  supervisions.Close();
  maker.Finish();
  writer.Commit();
}

void MakeEndToEndExamples(const MakeTables& tables, std::string_view model_file,
                          const std::optional<std::string>& normalization,
                          const CutOptions& options) {
  UtteranceCutter cutter(options, UtteranceCutter::Mode::kWhole);
  EndToEndSupervisor supervisor(std::string(model_file), normalization);
  TableReader<GeneralMatrix> utterances(tables.features);
  TableLookup<Wfst> graphs(tables.targets);
  TableWriter<ChainExample> writer(tables.examples);
  ForEachEntry(utterances, [&](const std::string& key, const GeneralMatrix& features) {
    const Wfst& graph = graphs.At(key);
    Piece piece = std::move(cutter.Cut(key, features).front());
    Supervision supervision = supervisor.Make(graph, Size(piece.chunk.weights));
    writer.Write(key, MakeExample(piece, std::move(supervision), options.chunks.subsampling));
  });
  graphs.Close();
  cutter.Finish();
  writer.Commit();
}

}  // namespace jebena
