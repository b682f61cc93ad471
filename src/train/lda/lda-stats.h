// The statistics of labelled rows x that an input transform is estimated from.
#pragma once

#include <span>
#include <string>

#include "io/codec.h"
#include "matrix/matrix.h"
#include "matrix/packed-matrix.h"

namespace jebena {

struct LdaStats {
  // Of no rows.
  static LdaStats Zero(int classes, int dim);

  [[nodiscard]] int classes() const { return sums.rows(); }
  [[nodiscard]] int dim() const { return sums.cols(); }
  [[nodiscard]] double TotalCount() const;

  // One column per class: sqrt(count) (mean of the class - center). Its Gram matrix is the scatter
  // of the means about `center`.
  [[nodiscard]] DoubleMatrix WeightedMeans(std::span<const double> center) const;

  // Adds `factor` times the scatter of the means about zero to `scatter`. That is all the
  // difference between the scatter within classes and the sum of x x'.
  void AddScatterOfMeans(double factor, DoublePackedMatrix& scatter) const;

  // Becomes the statistics of the rows of both. Throws if their sizes differ.
  void Add(const LdaStats& other);

  DoubleVector counts;        // The weight of each class.
  DoubleMatrix sums;          // One row per class.
  DoublePackedMatrix within;  // The scatter of the rows about the means of their classes.
};

// Stored as floats. Reading ensures matching sizes, finite values and no negative count.
template <>
struct Codec<LdaStats> {
  static LdaStats Read(Reader& reader);
  static void Write(Writer& writer, const LdaStats& stats);
};

// Needs at least one file.
LdaStats SumLdaStats(std::span<const std::string> files);

}  // namespace jebena
