// Multi-head self-attention over whole sequences. A row of the input x is the queries of all heads,
// their keys, their values, and their position terms if there are any. For each head,
//
//   y_i = the sum over j of softmax_j(q_i . k_j / sqrt(head_dim) + term_i[j - i]) v_j
//
// where j runs over the valid frames within the window of i. A distance beyond `max_distance` has
// the outermost term. The scores are computed for a tile of queries at a time, and once more in
// the backward pass, so memory is linear in the length.
#pragma once

#include <algorithm>

#include "base/limits.h"
#include "cudamatrix/ops/sequences.h"

namespace jebena::op {

// Frames of queries, and those of the keys that any of them sees.
struct AttentionTile {
  int first_query = 0;
  int queries = 0;
  int first_key = 0;
  int keys = 0;
};

struct AttentionHeads {
  static constexpr int kWholeSequence = kMaxTime;

  [[nodiscard]] int dim() const { return count * head_dim; }
  [[nodiscard]] int terms_per_head() const { return max_distance > 0 ? 2 * max_distance + 1 : 0; }
  [[nodiscard]] int input_dim() const { return 3 * dim() + count * terms_per_head(); }

  [[nodiscard]] CuSubMatrix Queries(const CuSubMatrix& x) const { return x.Cols(0, dim()); }
  [[nodiscard]] CuSubMatrix Keys(const CuSubMatrix& x) const { return x.Cols(dim(), dim()); }
  [[nodiscard]] CuSubMatrix Values(const CuSubMatrix& x) const { return x.Cols(2 * dim(), dim()); }
  [[nodiscard]] CuSubMatrix Terms(const CuSubMatrix& x) const {
    return x.Cols(3 * dim(), count * terms_per_head());
  }

  [[nodiscard]] AttentionTile TileAt(int first_query, int most_queries, int frames) const {
    const int end = std::min(first_query + most_queries, frames);
    const int first_key = std::max(first_query - left, 0);
    return {first_query, end - first_query, first_key, std::min(end + right, frames) - first_key};
  }

  int count = 1;
  int head_dim = 0;
  int max_distance = 0;
  // The window, in frames on each side.
  int left = kWholeSequence;
  int right = kWholeSequence;
};

// Fused. What it writes to padded rows is undefined.
struct SelfAttention {
  CuSubMatrix out, x;
  SequenceRows sequences;
  AttentionHeads heads;

  [[nodiscard]] bool Fits() const {
    return sequences.Fit(out) && out.cols() == heads.dim() &&
           HasShape(x, out.rows(), heads.input_dim());
  }
  void Decompose(Backend& backend) const;
};

// Fused. out = the derivative of x. Padded rows of y_deriv hold zeros.
struct SelfAttentionBackward {
  CuSubMatrix out, x, y_deriv;
  SequenceRows sequences;
  AttentionHeads heads;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, x) && SelfAttention{y_deriv, x, sequences, heads}.Fits();
  }
  void Decompose(Backend& backend) const;
};

// In the next two, a tile's scores have a column per key, and a row per query, sequence and head,
// of which the last varies fastest. `terms` has the rows of the queries.

// Finite, so that a padded query that sees nothing gets no NaN.
inline constexpr float kExcludedScore = -1e30F;

inline bool AreScores(const CuSubMatrix& scores, const CuSubMatrix& terms, int sequences,
                      const AttentionHeads& heads, const AttentionTile& tile) {
  const int rows = tile.queries * sequences;
  return HasShape(scores, rows * heads.count, tile.keys) &&
         HasShape(terms, rows, heads.count * heads.terms_per_head());
}

// Adds the position terms to the scores `out`, and excludes the keys that are not seen.
struct MaskScores {
  CuSubMatrix out, terms;
  SequenceRows sequences;
  AttentionHeads heads;
  AttentionTile tile;

  [[nodiscard]] bool Fits() const { return AreScores(out, terms, sequences.count, heads, tile); }
};

// out = the derivative of the terms, from that of the scores.
struct SumByDistance {
  CuSubMatrix out, scores;
  int sequences = 1;
  AttentionHeads heads;
  AttentionTile tile;

  [[nodiscard]] bool Fits() const { return AreScores(scores, out, sequences, heads, tile); }
};

// Rotary positions. In each of the first `blocks` blocks of a row, whose width is twice that of
// `frequencies`, columns j and j + width / 2 turn by the angle frame * frequencies[j], or back by
// it. The other columns are copied.
struct Rotate {
  CuSubMatrix out, in, frequencies;
  int sequences = 1;
  int blocks = 0;
  bool turns_back = false;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, in) && Divides(sequences, out.rows()) && frequencies.rows() == 1 &&
           2 * frequencies.cols() * blocks <= out.cols();
  }
};

}  // namespace jebena::op
