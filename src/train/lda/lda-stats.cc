#include "train/lda/lda-stats.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/integers.h"
#include "matrix/linalg/linalg.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

void AddTo(std::span<double> sums, std::span<const double> terms) {
  std::transform(sums.begin(), sums.end(), terms.begin(), sums.begin(), std::plus());
}

bool AreFinite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
}

}  // namespace

LdaStats LdaStats::Zero(int classes, int dim) {
  RequirePackable(dim);
  return {DoubleVector(classes), DoubleMatrix(classes, dim), DoublePackedMatrix(dim)};
}

double LdaStats::TotalCount() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }

DoubleMatrix LdaStats::WeightedMeans(std::span<const double> center) const {
  DoubleMatrix means(dim(), classes());
  for (int c = 0; c < classes(); ++c) {
    if (counts[c] == 0) continue;
    const double weight = std::sqrt(counts[c]);
    for (int d = 0; d < dim(); ++d) means(d, c) = weight * (sums(c, d) / counts[c] - center[d]);
  }
  return means;
}

void LdaStats::AddScatterOfMeans(double factor, DoublePackedMatrix& scatter) const {
  const DoubleMatrix of_means = Gram(WeightedMeans(DoubleVector(dim())));
  for (int row = 0; row < dim(); ++row) {
    for (int col = 0; col <= row; ++col) scatter.Row(row)[col] += factor * of_means(row, col);
  }
}

void LdaStats::Add(const LdaStats& other) {
  Require(other.classes() == classes() && other.dim() == dim(),
          "{} classes of dim {} cannot be added to {} classes of dim {}", other.classes(),
          other.dim(), classes(), dim());
  // Only moments about a common point can be added.
  AddScatterOfMeans(1, within);
  other.AddScatterOfMeans(1, within);
  AddTo(counts, other.counts);
  AddTo(sums.values(), other.sums.values());
  AddTo(within.values(), other.within.values());
  AddScatterOfMeans(-1, within);
}

LdaStats Codec<LdaStats>::Read(Reader& reader) {
  LdaStats stats;
  reader.Expect("<LDAACCS>");
  reader.Expect("<VECSIZE>");
  const int dim = reader.Count();
  reader.Expect("<NUMCLASSES>");
  const int classes = reader.Count();
  reader.Expect("<ZERO_ACCS>");
  stats.counts = Codec<DoubleVector>::Read(reader);
  reader.Expect("<FIRST_ACCS>");
  stats.sums = Codec<DoubleMatrix>::Read(reader);
  reader.Expect("<SECOND_ACCS>");
  stats.within = Codec<DoublePackedMatrix>::Read(reader);
  reader.Expect("</LDAACCS>");

  Require(dim > 0 && classes > 0, "the statistics are empty");
  Require(Size(stats.counts) == classes && stats.classes() == classes && stats.dim() == dim &&
              stats.within.rows() == dim,
          "the statistics are not those of {} classes of dim {}", classes, dim);
  Require(
      AreFinite(stats.counts) && AreFinite(stats.sums.values()) && AreFinite(stats.within.values()),
      "the statistics are not finite");
  Require(*std::min_element(stats.counts.begin(), stats.counts.end()) >= 0,
          "a class has a negative count");
  return stats;
}

void Codec<LdaStats>::Write(Writer& writer, const LdaStats& stats) {
  writer.Token("<LDAACCS>");
  writer.Token("<VECSIZE>");
  writer.Int(stats.dim());
  writer.Token("<NUMCLASSES>");
  writer.Int(stats.classes());
  writer.Token("<ZERO_ACCS>");
  Codec<Vector>::Write(writer, Vector(stats.counts.begin(), stats.counts.end()));
  writer.Token("<FIRST_ACCS>");
  Codec<Matrix>::Write(writer, Matrix(stats.sums));
  writer.Token("<SECOND_ACCS>");
  Codec<PackedMatrix>::Write(writer, PackedMatrix(stats.within));
  writer.Token("</LDAACCS>");
}

LdaStats SumLdaStats(std::span<const std::string> files) {
  auto total = ReadObject<LdaStats>(files.front());
  for (const std::string& file : files.subspan(1)) {
    const auto part = ReadObject<LdaStats>(file);
    WithContext(file, [&] { total.Add(part); });
  }
  return total;
}

}  // namespace jebena
