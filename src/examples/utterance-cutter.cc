#include "examples/utterance-cutter.h"

#include <algorithm>
#include <cstdlib>

#include "base/integers.h"
#include "base/log.h"
#include "examples/example-mask.h"
#include "matrix/matrix-codec.h"

namespace jebena {

void CutOptions::Bind(Options& options) {
  chunks.Bind(options);
  options.Bind("compress", compress,
               "Compress, with some loss; compressed features always stay so");
  BindMaskOption(options, masks);
  options.Bind("online-ivectors", ivectors, "Table of i-vectors, a matrix per utterance");
  options.Bind("ivectors", ivectors, "The same as --online-ivectors");
  options.Bind("online-ivector-period", ivector_period, "Frames per row of i-vectors");
  options.Bind("length-tolerance", ivector_tolerance,
               "Frames by which features and i-vectors may differ in length");
  options.Bind("srand", seed, "Seed for the sizes and positions of chunks");
}

UtteranceCutter::UtteranceCutter(const CutOptions& options, Mode mode)
    : options_(options), mode_(mode), chunker_(options.chunks), masks_(options.masks) {
  Require(options.ivector_period > 0, "--online-ivector-period must be positive, not {}",
          options.ivector_period);
  if (!options.ivectors.empty()) ivectors_.emplace(options.ivectors);
}

const Matrix* UtteranceCutter::FindIvectors(const std::string& key, int frames) {
  if (!ivectors_) return nullptr;
  const Matrix& ivectors = ivectors_->At(key);
  WithContext(ivectors_->name(), [&] {
    const int64_t spanned = int64_t{ivectors.rows()} * options_.ivector_period;
    if (ivectors.empty() || std::abs(spanned - frames) > options_.ivector_tolerance) {
      throw ItemError("the i-vectors span {} frames, and the features have {}", spanned, frames);
    }
    RequireOneDim("i-vectors", ivectors.cols(), ivector_dim_);
    RequireFinite(ivectors);
  });
  return &ivectors;
}

std::vector<UtteranceCutter::Piece> UtteranceCutter::Cut(const std::string& key,
                                                         const GeneralMatrix& features, int end) {
  const FrameMask mask = masks_.Of(key, features.rows());
  RequireUsable(features, mask);
  // Outputs stay on the frames that have targets.
  const int start = RoundUp(mask.first(), options_.chunks.subsampling);
  const int frames = std::max(std::min(mask.last() + 1, end) - start, 0);
  Random random(DeriveSeed(options_.seed, key));
  std::vector<FrameChunk> chunks =
      mode_ == Mode::kWhole ? std::vector{chunker_.Whole(frames)} : chunker_.Split(frames, random);
  const int covered = CoveredFrames(chunks, frames);
  RequireOneDim("features", features.cols(), feature_dim_);
  const Matrix* ivectors = FindIvectors(key, features.rows());

  std::vector<Piece> pieces;
  for (FrameChunk& chunk : chunks) {
    chunk.first_frame += start;
    const int first = chunk.first_frame - chunk.left_context;
    const int count = chunk.left_context + chunk.frames + chunk.right_context;
    std::vector<ExampleIo> inputs;
    AppendFrames(inputs, features, mask, first, count, -chunk.left_context);
    if (ivectors != nullptr) {
      const int frame = random.Integer(first, first + count - 1);
      const int row = std::clamp(frame / options_.ivector_period, 0, ivectors->rows() - 1);
      inputs.push_back(
          MakeIo("ivector", GeneralMatrix(ivectors->Block(row, 1, 0, ivectors->cols()))));
    }
    for (ExampleIo& io : inputs) {
      if (options_.compress) io.values.Compress();
    }
    pieces.push_back(
        {fmt::format("{}-{}", key, chunk.first_frame), std::move(chunk), std::move(inputs)});
  }
  chunks_ += Size(pieces);
  frames_ += frames;
  covered_frames_ += covered;
  return pieces;
}

void UtteranceCutter::Finish() {
  masks_.Close();
  if (ivectors_) ivectors_->Close();
  Log("Cut {} frames into {} chunks, which leave {} frames uncovered.", frames_, chunks_,
      frames_ - covered_frames_);
}

void RequireOneDim(std::string_view what, int dim, std::optional<int>& first_dim) {
  if (!first_dim) first_dim = dim;
  Require(dim == *first_dim, "the {} have {} columns, and those of earlier utterances have {}",
          what, dim, *first_dim);
}

}  // namespace jebena
