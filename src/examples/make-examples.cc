#include "examples/make-examples.h"

#include <cstdlib>

#include "base/integers.h"
#include "base/limits.h"
#include "base/log.h"
#include "examples/example-mask.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"
#include "matrix/posterior.h"

namespace jebena {
namespace {

// Frames past the end of the labels get none.
GeneralMatrix WeightedLabels(const SparseMatrix& labels, int first,
                             std::span<const float> weights) {
  SparseMatrix weighted(labels.cols());
  std::vector<SparseElement> row;
  for (int i = 0; i < Size(weights); ++i) {
    row.clear();
    if (first + i < labels.rows()) {
      for (const SparseElement& label : labels.Row(first + i)) {
        row.push_back({label.index, label.value * weights[i]});
      }
    }
    weighted.AppendRow(row);
  }
  return GeneralMatrix(std::move(weighted));
}

// `convert` turns an utterance's entry in the table of targets into a matrix.
template <class Targets, class Function>
void MakeExamples(const MakeTables& tables, const MakeOptions& options, Function convert) {
  UtteranceCutter cutter(options.cut);
  TableReader<GeneralMatrix> utterances(tables.features);
  TableLookup<Targets> target_table(tables.targets);
  TableWriter<Example> writer(tables.examples);
  const int step = options.cut.chunks.subsampling;
  int64_t skipped_frames = 0;
  ForEachEntry(utterances, [&](const std::string& key, const GeneralMatrix& features) {
    skipped_frames += features.rows();  // Until it is done.
    const Targets& entry = target_table.At(key);
    const GeneralMatrix targets = WithContext(target_table.name(), [&] {
      GeneralMatrix matrix = convert(entry);
      CheckTargets(matrix, features.rows(), step, options.targets_tolerance);
      return matrix;
    });
    for (UtteranceCutter::Piece& piece : cutter.Cut(key, features)) {
      Example example{std::move(piece.inputs)};
      example.ios.push_back(CutOutput(targets, piece.chunk, step));
      if (options.cut.compress) example.ios.back().values.Compress();
      writer.Write(piece.key, example);
    }
    skipped_frames -= features.rows();
  });
  target_table.Close();
  cutter.Finish();
  if (skipped_frames > 0) Log("The skipped utterances hold another {} frames.", skipped_frames);
  writer.Commit();
}

}  // namespace

ExampleIo CutOutput(const GeneralMatrix& targets, const FrameChunk& chunk, int step) {
  const int first = chunk.first_frame / step;
  GeneralMatrix values =
      targets.sparse() != nullptr
          ? WeightedLabels(*targets.sparse(), first, chunk.weights)
          : EdgePaddedRows(targets, FrameMask(targets.rows()), first, Size(chunk.weights));
  return MakeIo("output", std::move(values), 0, step);
}

void CheckTargets(const GeneralMatrix& targets, int frames, int step, int tolerance) {
  const int wanted = CeilDivide(frames, step);
  if (std::abs(targets.rows() - wanted) > tolerance) {
    throw ItemError("there are targets for {} frames, and the features need {}", targets.rows(),
                    wanted);
  }
  RequireFinite(targets);
}

void MakeOptions::Bind(Options& options) {
  cut.Bind(options);
  options.Bind("targets-length-tolerance", targets_tolerance,
               "Output frames by which features and targets may differ in length");
}

void MakeLabelledExamples(const MakeTables& tables, int classes, const MakeOptions& options) {
  Require(classes > 0 && classes <= kMaxDim,
          "--num-pdfs must give the number of classes, from 1 to {}", kMaxDim);
  MakeExamples<Posterior>(tables, options, [&](const Posterior& labels) {
    return GeneralMatrix(labels.ToSparse(classes));
  });
}

void MakeDenseExamples(const MakeTables& tables, std::optional<int> dim,
                       const MakeOptions& options) {
  std::optional<int> first_dim;
  MakeExamples<Matrix>(tables, options, [&](const Matrix& targets) {
    if (targets.empty()) throw ItemError("the targets are empty");
    Require(!dim || targets.cols() == *dim, "the targets have {} columns, and --num-targets is {}",
            targets.cols(), dim.value_or(0));
    RequireOneDim("targets", targets.cols(), first_dim);
    return GeneralMatrix(targets);
  });
}

}  // namespace jebena
