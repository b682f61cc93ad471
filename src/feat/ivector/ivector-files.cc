// Reads the six files of an extractor.
#include <cmath>
#include <numbers>

#include "base/integers.h"
#include "feat/ivector/ivector-extractor.h"
#include "io/file-kind.h"
#include "io/lines.h"
#include "matrix/linalg/linalg.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

void RequireFinite(std::span<const double> values) {
  Require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
          "it holds a NaN or infinity");
}

void ReadFile(const std::string& name, const std::function<void(Reader&)>& read) {
  Reader reader(name);
  reader.Locating([&] {
    reader.BeginObject();
    read(reader);
    reader.input().Close();
  });
}

void Validate(const IvectorExtractorOptions& options) {
  for (const std::string* name :
       {&options.global_cmvn_file, &options.cmvn_config, &options.splice_config,
        &options.transform_file, &options.ubm_file, &options.extractor_file}) {
    Require(!name->empty(),
            "give all of --global-cmvn-stats, --cmvn-config, --splice-config, --lda-matrix, "
            "--diag-ubm and --ivector-extractor");
  }
  Require(options.gaussians_per_frame > 0, "--num-gselect must be positive");
  Require(options.min_posterior >= 0 && options.min_posterior < 0.5,
          "--min-post must be at least 0 and below 0.5");
  Require(options.posterior_scale > 0 && options.posterior_scale <= 1,
          "--posterior-scale must be above 0 and at most 1");
  Require(options.max_count >= 0, "--max-count cannot be negative");
}

}  // namespace

IvectorExtractorOptions IvectorExtractorOptions::AsInVosk(const std::string& folder) {
  return {.global_cmvn_file = folder + "/global_cmvn.stats",
          .cmvn_config = folder + "/online_cmvn.conf",
          .splice_config = folder + "/splice.conf",
          .transform_file = folder + "/final.mat",
          .ubm_file = folder + "/final.dubm",
          .extractor_file = folder + "/final.ie",
          .max_count = 100,
          .cmvn = OnlineCmvnOptions::AsInVosk()};
}

void IvectorExtractorOptions::Bind(Options& options) {
  options.Bind("global-cmvn-stats", global_cmvn_file, "The extractor's global_cmvn.stats");
  options.Bind("cmvn-config", cmvn_config, "Its online_cmvn.conf, for apply-cmvn-online");
  options.Bind("splice-config", splice_config, "Its splice.conf, for splice-feats");
  options.Bind("lda-matrix", transform_file, "Its final.mat");
  options.Bind("diag-ubm", ubm_file, "Its final.dubm");
  options.Bind("ivector-extractor", extractor_file, "Its final.ie");
  options.Bind("num-gselect", gaussians_per_frame, "The most Gaussians that share a frame");
  options.Bind("min-post", min_posterior, "Smaller posteriors are dropped");
  options.Bind("posterior-scale", posterior_scale,
               "What a frame counts, as frames are not independent");
  options.Bind("max-count", max_count, "If not 0, the prior grows with any count beyond this");
  options.Bind("online-cmvn-iextractor", normalizes_statistics,
               "The extractor was trained on normalised features");
}

IvectorExtractor::IvectorExtractor(const IvectorExtractorOptions& options) : options_(options) {
  Validate(options);
  Options cmvn;
  options_.cmvn.Bind(cmvn);
  if (std::isfinite(options.cmvn.min_energy))
    cmvn.Bind("cmn-min-energy", options_.cmvn.min_energy, "");
  ReadOptions(options.cmvn_config, cmvn);
  WithContext(options.cmvn_config, [&] { options_.cmvn.Validate(); });

  splice_ = FromConfig<SpliceOptions>(options.splice_config);
  Require(splice_.left_context >= 0 && splice_.right_context >= 0,
          "{}: a context cannot be negative", options.splice_config);

  global_cmvn_ = ReadObject<DoubleMatrix>(options.global_cmvn_file);
  WithContext(options.global_cmvn_file, [&] {
    CheckCmvnStats(global_cmvn_, {.norm_vars = true}, std::max(feature_dim(), 1));
  });
  ReadTransform();
  ReadFile(options.ubm_file, std::bind_front(&IvectorExtractor::ReadUbm, this));
  ReadFile(options.extractor_file, std::bind_front(&IvectorExtractor::ReadExtractor, this));
}

void IvectorExtractor::ReadTransform() {
  transform_ = Transposed(ReadObject<DoubleMatrix>(options_.transform_file));
  const int64_t frames = int64_t{splice_.left_context} + 1 + splice_.right_context;
  const int64_t spliced = frames * feature_dim();
  Require(transform_.rows() == spliced || transform_.rows() == spliced + 1,
          "{}: it has {} columns, but {} joins {} frames of the dim {} that {} has",
          options_.transform_file, transform_.rows(), options_.splice_config, frames, feature_dim(),
          options_.global_cmvn_file);
  WithContext(options_.transform_file, [&] { RequireFinite(transform_.values()); });
}

// The stored constants may be stale, and so are made anew.
void IvectorExtractor::ReadUbm(Reader& reader) {
  const bool is_old = reader.Accept("<DiagGMMBegin>");
  if (!is_old) ExpectOpening(reader, "<DiagGMM>", "a mixture of diagonal Gaussians");
  if (reader.Accept("<GCONSTS>")) Codec<DoubleVector>::Read(reader);
  reader.Expect("<WEIGHTS>");
  const DoubleVector weights = Codec<DoubleVector>::Read(reader);
  reader.Expect("<MEANS_INVVARS>");
  const DoubleMatrix scaled_means = Codec<DoubleMatrix>::Read(reader);
  reader.Expect("<INV_VARS>");
  const DoubleMatrix precisions = Codec<DoubleMatrix>::Read(reader);
  reader.Expect(is_old ? "<DiagGMMEnd>" : "</DiagGMM>");

  const int dim = transform_.cols();
  for (const DoubleMatrix* matrix : {&scaled_means, &precisions}) {
    Require(!weights.empty() && matrix->rows() == Size(weights) && matrix->cols() == dim,
            "expected {} Gaussians of the dim {} that {} gives, found {} of dim {}", weights.size(),
            dim, options_.transform_file, matrix->rows(), matrix->cols());
  }
  ubm_ = DoubleMatrix(2 * dim + 1, Size(weights));
  for (int g = 0; g < Size(weights); ++g) {
    double& constant = ubm_(2 * dim, g);
    constant = std::log(std::max(weights[g], std::numeric_limits<double>::min()));
    for (int d = 0; d < dim; ++d) {
      const double mean = ubm_(d, g) = scaled_means(g, d);
      const double precision = precisions(g, d);
      ubm_(dim + d, g) = -precision / 2;
      constant += (std::log(precision / (2 * std::numbers::pi)) - mean * mean / precision) / 2;
    }
  }
  RequireFinite(ubm_.values());
}

void IvectorExtractor::ReadExtractor(Reader& reader) {
  constexpr int kMaxIvectorDim = 2000;
  const int dim = transform_.cols();
  ExpectOpening(reader, "<IvectorExtractor>", "an i-vector extractor");
  reader.Expect("<w>");
  Require(Codec<DoubleMatrix>::Read(reader).empty(),
          "its weights depend on the i-vector, which rules out online extraction");
  reader.Expect("<w_vec>");
  Codec<DoubleVector>::Read(reader);
  reader.Expect("<M>");
  const int gaussians = reader.Count();
  Require(gaussians == ubm_.cols(), "it has {} Gaussians, but {} has {}", gaussians,
          options_.ubm_file, ubm_.cols());
  while (Size(projections_) < gaussians) {
    const DoubleMatrix& means = projections_.emplace_back(Codec<DoubleMatrix>::Read(reader));
    Require(means.rows() == dim && means.cols() == this->dim(),
            "it has a matrix of {} x {}, but {} gives dim {}", means.rows(), means.cols(),
            options_.transform_file, dim);
    Require(means.cols() <= kMaxIvectorDim, "the limit of an i-vector's dim is {}", kMaxIvectorDim);
  }
  reader.Expect("<SigmaInv>");
  for (DoubleMatrix& means : projections_) {
    const DoublePackedMatrix packed = Codec<DoublePackedMatrix>::Read(reader);
    Require(packed.rows() == dim, "it has a covariance of dim {}, and not {}", packed.rows(), dim);
    DoubleMatrix precision(dim, dim);
    for (int i = 0; i < dim; ++i) {
      for (int j = 0; j <= i; ++j) precision(i, j) = precision(j, i) = packed.Row(i)[j];
    }
    DoubleMatrix projection = Multiply(precision, means);
    const DoubleMatrix quadratic = Multiply(Transposed(means), projection);
    RequireFinite(quadratic.values());
    DoublePackedMatrix& lower = quadratics_.emplace_back(quadratic.rows());
    for (int i = 0; i < lower.rows(); ++i)
      std::copy_n(quadratic.Row(i).begin(), i + 1, lower.Row(i).begin());
    means = std::move(projection);
  }
  reader.Expect("<IvectorOffset>");
  prior_offset_ = reader.Double();
  RequireFinite({&prior_offset_, 1});
  reader.Expect("</IvectorExtractor>");
}

}  // namespace jebena
