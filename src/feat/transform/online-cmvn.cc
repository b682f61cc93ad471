#include "feat/transform/online-cmvn.h"

#include <algorithm>

#include "base/integers.h"
#include "base/text.h"

namespace jebena {

void OnlineCmvnOptions::Bind(Options& options) {
  options.Bind("cmn-window", window, "Frames in the window");
  options.Bind("speaker-frames", speaker_frames, "The most frames that the speaker stands in for");
  options.Bind("global-frames", global_frames, "The same for the global statistics");
  options.Bind("norm-means", norm_means, "If false, only copy the features");
  options.Bind("norm-vars", norm_vars, "Also scale to a variance of 1");
  options.Bind("skip-dims", skip_dims, "Columns to leave alone, such as 0:13");
}

void OnlineCmvnOptions::Validate() const {
  Require(window > 0, "--cmn-window must be positive, found {}", window);
  Require(speaker_frames >= 0 && global_frames >= 0,
          "--speaker-frames and --global-frames cannot be negative");
  Require(norm_means || !norm_vars, "--norm-vars=true needs --norm-means=true");
  WithContext("--skip-dims", [&] { ParseList<int>(skip_dims, ':'); });
}

OnlineCmvn::OnlineCmvn(const OnlineCmvnOptions& options, DoubleMatrix global, DoubleMatrix speaker)
    : options_(options),
      cmvn_{.norm_vars = options.norm_vars, .skip_dims = ParseList<int>(options.skip_dims, ':')},
      global_(std::move(global)),
      speaker_(std::move(speaker)),
      window_stats_(2, global_.cols()),
      stats_(window_stats_) {}

Matrix OnlineCmvn::Apply(const Matrix& features) {
  if (!options_.norm_means || features.empty()) return features;
  const int dim = features.cols();
  CheckCmvnStats(global_, cmvn_, dim);
  Matrix normalised(features.rows(), dim);
  for (int t = 0; t < features.rows(); ++t) {
    window_.emplace_back(features.Row(t).begin(), features.Row(t).end());
    AccumulateFrame(window_.back(), 1, window_stats_);
    if (Size(window_) > options_.window) {
      AccumulateFrame(window_.front(), -1, window_stats_);
      window_.pop_front();
    }
    if (features(t, 0) > options_.min_energy) stats_ = window_stats_;
    if (!speaker_.empty())
      FillWindow(speaker_, std::min<double>(options_.speaker_frames, speaker_(0, dim)));
    FillWindow(global_, options_.global_frames);
    Matrix frame = features.Block(t, 1, 0, dim);
    ApplyCmvn(stats_, cmvn_, frame);
    std::ranges::copy(frame.values(), normalised.Row(t).begin());
  }
  return normalised;
}

// Adds up to `most` frames' worth of `prior`, as far as the window has room.
void OnlineCmvn::FillWindow(const DoubleMatrix& prior, double most) {
  const int dim = stats_.cols() - 1;
  const double scale = std::min(options_.window - stats_(0, dim), most) / prior(0, dim);
  for (size_t i = 0; i < prior.values().size(); ++i)
    stats_.values()[i] += scale * prior.values()[i];
}

}  // namespace jebena
