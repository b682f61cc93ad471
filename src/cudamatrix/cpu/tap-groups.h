// Finds the convolution in a TDNN GEMM, so that Winograd's algorithm can do it with fewer
// multiplications.
//
// A *tap* is a block of the weights' columns. Each row of the result is the sum over the taps of a
// source row times that block. Where one result reads the rows (a, b) and another (b, c), and so
// on, they form a *group*: three results of two taps take four products in place of six, and four
// of three take six in place of twelve. The pattern is found in the rows' addresses, so it serves
// any layout, forward, backward and for the gradient.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cudamatrix/cpu/winograd-schemes.h"
#include "cudamatrix/cu-tiled-matrix.h"

namespace jebena::cpu {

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
  std::array<const std::byte*, Scheme::kMost> sources{};
  std::array<std::byte*, Scheme::kMost> results{};
  std::array<bool, Scheme::kMost> accumulates{};
};

struct Groups {
  const Scheme* scheme;
  ElementType source_type;
  ElementType result_type;
  std::vector<Group> groups;
};

enum class Grouping { kCheapest, kPlain };

// The results are all rows of `out`, and the sources those of the tiles.
Groups GroupReaders(const TapSet& set, const CuSubMatrix& out, WriteMode mode, Grouping grouping);

// The results are the rows of the tiles, and the sources those of `in`. Nothing if one tap has a
// row twice.
std::optional<Groups> GroupWriters(const TapSet& set, const CuSubMatrix& in, Grouping grouping);

}  // namespace jebena::cpu
