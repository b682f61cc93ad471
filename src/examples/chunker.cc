#include "examples/chunker.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "base/integers.h"
#include "base/limits.h"
#include "base/text.h"

namespace jebena {
namespace {

void RequireBetween(std::string_view option, int value, int low, int high) {
  Require(value >= low && value <= high, "--{} must be from {} to {}, not {}", option, low, high,
          value);
}

// A way to fill an utterance: up to two alternative sizes, and any number of the principal one.
struct Fit {
  std::vector<int> alternatives;
  int principals;
  double cost;
};

std::vector<std::vector<int>> ChoicesOfUpToTwo(const std::vector<int>& sizes) {
  std::vector<std::vector<int>> choices = {{}};
  for (size_t i = 0; i < sizes.size(); ++i) {
    choices.push_back({sizes[i]});
    for (size_t j = i; j < sizes.size(); ++j) choices.push_back({sizes[i], sizes[j]});
  }
  return choices;
}

// The gap before each chunk, which is minus an overlap. Each junction overlaps in proportion to
// the smaller of its two chunks.
std::vector<int> SpreadOverlap(const std::vector<int>& sizes, int64_t excess) {
  std::vector<int> gaps(sizes.size());
  for (size_t i = 1; i < sizes.size(); ++i) gaps[i] = std::min(sizes[i - 1], sizes[i]);
  const int64_t total = std::reduce(gaps.begin(), gaps.end(), int64_t{0});
  int64_t rest = excess;
  for (int& gap : gaps) {
    gap = -static_cast<int>(excess * gap / total);
    rest += gap;
  }
  for (int64_t i = 1; i <= rest; ++i) --gaps[i];
  return gaps;
}

// The gaps before, between and after the chunks, as equal as can be.
std::vector<int> SpreadGaps(int chunks, int spare, Random& random) {
  std::vector<int> gaps(chunks + 1, spare / (chunks + 1));
  std::fill_n(gaps.begin(), spare % (chunks + 1), gaps.front() + 1);
  random.Shuffle(gaps);
  return gaps;
}

std::vector<int> ChooseStarts(const std::vector<int>& sizes, int length, Random& random) {
  const int64_t excess = std::reduce(sizes.begin(), sizes.end(), int64_t{0}) - length;
  const std::vector<int> gaps = excess > 0
                                    ? SpreadOverlap(sizes, excess)
                                    : SpreadGaps(Size(sizes), static_cast<int>(-excess), random);
  std::vector<int> starts = {gaps[0]};
  for (size_t i = 1; i < sizes.size(); ++i)
    starts.push_back(starts.back() + sizes[i - 1] + gaps[i]);
  return starts;
}

}  // namespace

void ChunkOptions::Bind(Options& options) {
  options.Bind(
      "num-frames", sizes,
      "Frames per chunk, then other sizes to fit with: 150,110,90; -1 for whole utterances");
  options.Bind("num-frames-overlap", overlap, "Frames that neighbouring chunks should share");
  options.Bind("frame-subsampling-factor", subsampling, "Input frames per output frame");
  options.Bind("left-context", left_context, "Input frames before each chunk");
  options.Bind("right-context", right_context, "Input frames after each chunk");
  options.Bind("left-context-initial", left_context_initial,
               "If not negative, the left context of an utterance's first chunk");
  options.Bind("right-context-final", right_context_final,
               "If not negative, the right context of its last chunk");
}

Chunker::Chunker(const ChunkOptions& options) : options_(options) {
  RequireBetween("frame-subsampling-factor", options.subsampling, 1, kMaxDim);
  RequireBetween("left-context", options.left_context, 0, kMaxDim);
  RequireBetween("right-context", options.right_context, 0, kMaxDim);
  RequireBetween("left-context-initial", options.left_context_initial, -kMaxDim, kMaxDim);
  RequireBetween("right-context-final", options.right_context_final, -kMaxDim, kMaxDim);
  std::vector<int> sizes =
      WithContext("--num-frames", [&] { return ParseList<int>(options.sizes, ','); });
  Require(!sizes.empty(), "--num-frames needs a size");
  if (sizes == std::vector{-1}) return;
  for (int& size : sizes) {
    RequireBetween("num-frames", size, 1, kMaxDim);
    size = RoundUp(size, options.subsampling);
  }
  principal_ = sizes.front();
  largest_ = *std::max_element(sizes.begin(), sizes.end());
  RequireBetween("num-frames-overlap", options.overlap, 0, principal_ - 1);
  for (const int size : sizes) {
    if (size != principal_ && std::count(alternatives_.begin(), alternatives_.end(), size) == 0) {
      alternatives_.push_back(size);
    }
  }
}

// A frame that is left out costs twice as much as one that is used twice. Fits that are nearly the
// best are drawn too, so that the cuts vary with the seed.
std::vector<int> Chunker::BestFit(int frames, Random& random) const {
  constexpr double kNearlyBest = 1.9999;
  const double overlap_fraction = static_cast<double>(options_.overlap) / principal_;
  std::vector<Fit> fits;
  for (const std::vector<int>& choice : ChoicesOfUpToTwo(alternatives_)) {
    for (int principals = choice.empty() ? 1 : 0;; ++principals) {
      const double sum = std::reduce(choice.begin(), choice.end(), 1.0 * principals * principal_);
      int largest = principals > 0 ? principal_ : 0;
      for (const int size : choice) largest = std::max(largest, size);
      // In sorted order, every chunk but the largest is the smaller one at one junction.
      const double duration = sum - overlap_fraction * (sum - largest);
      if (largest > frames || duration > 2.0 * (largest_ + principal_)) break;
      fits.push_back({choice, principals, std::max(duration - frames, 2 * (frames - duration))});
    }
  }
  if (fits.empty())
    throw ItemError("its {} frames are fewer than any size in --num-frames", frames);
  const double best = std::ranges::min_element(fits, {}, &Fit::cost)->cost;
  std::erase_if(fits, [&](const Fit& fit) { return fit.cost >= best + kNearlyBest; });
  const Fit& fit = fits[random.Below(Size(fits))];
  std::vector<int> sizes = fit.alternatives;
  sizes.insert(sizes.end(), fit.principals, principal_);
  return sizes;
}

std::vector<int> Chunker::ChooseSizes(int frames, Random& random) const {
  // Only the end of a long utterance needs a search.
  const int searched = 2 * largest_ + principal_;
  const int step = principal_ - options_.overlap;
  const int set_aside = CeilDivide(std::max(frames - searched, 0), step);
  std::vector<int> sizes = BestFit(frames - set_aside * step, random);
  sizes.insert(sizes.end(), set_aside, principal_);
  std::sort(sizes.begin(), sizes.end());
  if (random.Chance(0.5)) std::reverse(sizes.begin(), sizes.end());
  return sizes;
}

std::vector<FrameChunk> Chunker::Split(int frames, Random& random) const {
  if (frames == 0) throw ItemError("it has no frames");
  return Place(principal_ == 0 ? std::vector{frames} : ChooseSizes(frames, random), frames, random);
}

int Chunker::min_frames() const {
  if (principal_ == 0) return std::numeric_limits<int>::max();
  return alternatives_.empty() ? principal_ : std::min(principal_, std::ranges::min(alternatives_));
}

std::vector<FrameChunk> Chunker::Place(const std::vector<int>& sizes, int frames,
                                       Random& random) const {
  const int step = options_.subsampling;
  // In output frames.
  std::vector<int> lengths = sizes;
  for (int& length : lengths) length = CeilDivide(length, step);
  std::vector<int> uses(CeilDivide(frames, step));
  const std::vector<int> starts = ChooseStarts(lengths, Size(uses), random);
  for (size_t i = 0; i < starts.size(); ++i) {
    for (int& count : std::span(uses).subspan(starts[i], lengths[i])) ++count;
  }

  std::vector<FrameChunk> chunks;
  for (size_t i = 0; i < starts.size(); ++i) {
    std::vector<float> weights(uses.begin() + starts[i], uses.begin() + starts[i] + lengths[i]);
    for (float& weight : weights) weight = 1 / weight;
    chunks.push_back({starts[i] * step, sizes[i], options_.left_context, options_.right_context,
                      std::move(weights)});
  }
  SetEdgeContexts(chunks.front(), chunks.back());
  return chunks;
}

FrameChunk Chunker::Whole(int frames) const {
  constexpr int kLargestGap = 4;
  if (frames == 0) throw ItemError("it has no frames");
  int size = RoundUp(frames, options_.subsampling);
  if (principal_ > 0) {
    size = principal_;
    for (const int other : alternatives_) {
      if (std::abs(other - frames) < std::abs(size - frames)) size = other;
    }
    Require(
        std::abs(size - frames) <= kLargestGap,
        "it has {} frames, and the nearest size in --num-frames is {}; leave that option out to "
        "take each utterance at its own length",
        frames, size);
  }
  FrameChunk chunk{0, size, options_.left_context, options_.right_context,
                   std::vector<float>(size / options_.subsampling, 1)};
  SetEdgeContexts(chunk, chunk);
  return chunk;
}

void Chunker::SetEdgeContexts(FrameChunk& first, FrameChunk& last) const {
  if (options_.left_context_initial >= 0) first.left_context = options_.left_context_initial;
  if (options_.right_context_final >= 0) last.right_context = options_.right_context_final;
}

int CoveredFrames(std::span<const FrameChunk> chunks, int frames) {
  int covered = 0;
  int reached = 0;
  for (const FrameChunk& chunk : chunks) {
    const int start = std::max(chunk.first_frame, reached);
    reached = std::clamp(chunk.first_frame + chunk.frames, start, frames);
    covered += reached - start;
  }
  return covered;
}

}  // namespace jebena
