// Finds the convolution in a spliced product, so that Winograd's minimal filtering can do it with
// fewer multiplications.
//
// A *tap* is a block of the weights' columns. Each row of the result is the sum over the taps of a
// source row times that block. Where one result reads the rows (a, b) and another (b, c), and so
// on, they form a *group*: three results of two taps, or two of three, take four products in place
// of six.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "cudamatrix/cu-tiled-matrix.h"

namespace jebena::cpu {

// With x the source rows of a group and w the taps: m[p] = (from_sources[p] . x) (from_taps[p] .
// w), and result r is to_results[r] . m.
struct Scheme {
  static constexpr int kMost = 4;
  using Coefficients = std::array<std::array<float, kMost>, kMost>;

  [[nodiscard]] constexpr int sources() const { return results + taps - 1; }

  int taps;
  int results;
  int products;
  Coefficients from_sources;
  Coefficients from_taps;
  Coefficients to_results;
};

inline constexpr Scheme::Coefficients kIdentity = {{{1}, {0, 1}, {0, 0, 1}}};
// Polynomials are evaluated at 0, 1, -1 and infinity. More points would cost accuracy.
inline constexpr Scheme::Coefficients kFourPoints = {
    {{1, 0, -1}, {0, 1, 1}, {0, -1, 1}, {0, 1, 0, -1}}};

inline constexpr std::array<Scheme, 6> kSchemes = {{
    {1, 1, 1, kIdentity, kIdentity, {{{1}}}},
    {2, 1, 2, kIdentity, kIdentity, {{{1, 1}}}},
    {3, 1, 3, kIdentity, kIdentity, {{{1, 1, 1}}}},
    {2, 2, 3, {{{1, -1}, {0, 1}, {0, -1, 1}}}, {{{1}, {1, 1}, {0, 1}}}, {{{1, 1}, {0, 1, 1}}}},
    {2,
     3,
     4,
     kFourPoints,
     {{{1}, {0.5, 0.5}, {0.5, -0.5}, {0, 1}}},
     {{{1, 1, 1}, {0, 1, -1}, {0, 1, 1, -1}}}},
    {3,
     2,
     4,
     kFourPoints,
     {{{1}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}},
     {{{1, 1, 1}, {0, 1, -1, -1}}}},
}};

// Up to three taps of one width, whose tiles are rows of one matrix.
struct TapSet {
  CuTiledMatrix tiles;
  int first_col;
  int width;
  int taps;
};

std::vector<TapSet> TapSetsOf(CuTiledMatrix tiles);

struct Group {
  // Null stands for a row of zeros, and for a result that nobody wants.
  std::array<const float*, Scheme::kMost> sources{};
  std::array<float*, Scheme::kMost> results{};
  std::array<bool, Scheme::kMost> accumulates{};
};

struct Groups {
  const Scheme* scheme;  // The cheapest for these rows.
  std::vector<Group> groups;
};

// The results are all rows of `out`, and the sources those of the tiles.
Groups GroupReaders(const TapSet& set, const CuSubMatrix& out, WriteMode mode);

// The results are the rows of the tiles, and the sources those of `in`. Nothing if one tap has a
// row twice.
std::optional<Groups> GroupWriters(const TapSet& set, const CuSubMatrix& in);

}  // namespace jebena::cpu
