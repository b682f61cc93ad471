// The model behind online i-vectors (Dehak et al., 2011). Frames are spliced and projected. A
// mixture of diagonal Gaussians, the UBM, shares each among its Gaussians g, and with those
// posteriors γ the i-vector x of the frames z solves
//
//   (ρ I + Σ γ M_g' S_g M_g) x = ρ o e + Σ γ M_g' S_g z
//
// where o e is the mean of the prior, which lies on the first axis, and ρ its strength.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "feat/transform/online-cmvn.h"
#include "feat/transform/splice.h"
#include "io/reader.h"
#include "matrix/packed-matrix.h"

namespace jebena {

struct IvectorExtractorOptions {
  // For the folder ivector/ of a Vosk model.
  static IvectorExtractorOptions AsInVosk(const std::string& folder);

  void Bind(Options& options);

  std::string global_cmvn_file;
  std::string cmvn_config;
  std::string splice_config;
  std::string transform_file;
  std::string ubm_file;
  std::string extractor_file;

  int gaussians_per_frame = 5;
  float min_posterior = 0.025F;
  float posterior_scale = 0.1F;
  float max_count = 0;
  bool normalizes_statistics = false;
  OnlineCmvnOptions cmvn;  // Before its config.
};

// The sums of the equation, without the prior.
struct IvectorStatistics {
  void Scale(double factor);

  double count = 0;
  DoublePackedMatrix quadratic;
  DoubleVector linear;
};

class IvectorExtractor {
 public:
  struct Posterior {
    int gaussian;
    double weight;
  };

  // Reads the files. If two do not fit, the error names both.
  explicit IvectorExtractor(const IvectorExtractorOptions& options);

  [[nodiscard]] const IvectorExtractorOptions& options() const { return options_; }
  [[nodiscard]] const SpliceOptions& splice() const { return splice_; }
  [[nodiscard]] const DoubleMatrix& global_cmvn() const { return global_cmvn_; }
  [[nodiscard]] int feature_dim() const { return global_cmvn_.cols() - 1; }
  [[nodiscard]] int dim() const { return projections_.front().cols(); }
  [[nodiscard]] double prior_offset() const { return prior_offset_; }

  [[nodiscard]] DoubleVector Project(std::span<const double> spliced) const;
  // Of the few likeliest Gaussians. They sum to the frame's weight, times the posterior scale.
  [[nodiscard]] std::vector<Posterior> Posteriors(const DoubleVector& projected,
                                                  double weight) const;

  [[nodiscard]] IvectorStatistics NoStatistics() const;
  // `count` is Σ γ of that Gaussian, and `sum` is Σ γ z.
  void Accumulate(int gaussian, double count, const DoubleVector& sum,
                  IvectorStatistics& statistics) const;
  // Takes some steps of conjugate gradients from `estimate`, or if that is empty from the prior's
  // mean. It has that mean in it.
  void UpdateEstimate(const IvectorStatistics& statistics, DoubleVector& estimate) const;

 private:
  void ReadTransform();
  void ReadUbm(Reader& reader);
  void ReadExtractor(Reader& reader);

  IvectorExtractorOptions options_;
  SpliceOptions splice_;
  DoubleMatrix global_cmvn_;
  // Each of these multiplies a row vector. What that lacks at its end counts as 1.
  DoubleMatrix transform_;
  DoubleMatrix ubm_;                       // (z, z * z) to log-likelihoods.
  std::vector<DoubleMatrix> projections_;  // S_g M_g.

  std::vector<DoublePackedMatrix> quadratics_;  // M_g' S_g M_g.
  double prior_offset_ = 0;
};

}  // namespace jebena
