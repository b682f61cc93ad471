// The operations on whole sequences: self-attention, rotary positions and convolution in time.
#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

int SequencesIn(int rows) { return rows % 2 == 0 ? 2 : 1; }

// Attention with all of its scores at once.
struct PlainAttention {
  // Calls `visit(query's row, head, the rows of the keys that it sees, their weights)`.
  template <class Visit>
  void ForEachQuery(const Visit& visit) const {
    for (int query = 0; query < x.rows(); ++query) {
      for (int head = 0; is_valid[query] && head < heads.count; ++head) {
        std::vector<int> keys;
        DoubleVector weights;
        for (int key = query % sequences; key < x.rows(); key += sequences) {
          const int distance = (key - query) / sequences;
          if (!is_valid[key] || distance < -heads.left || distance > heads.right) continue;
          const double dot = Sum(heads.head_dim, [&](int i) {
            return double{x(query, Column(0, head, i))} * x(key, Column(1, head, i));
          });
          const double term = heads.max_distance > 0 ? x(query, TermColumn(head, query, key)) : 0;
          keys.push_back(key);
          weights.push_back(std::exp(dot * Scale() + term));
        }
        const double total = Sum(Size(keys), [&](int j) { return weights[j]; });
        for (double& weight : weights) weight /= total;
        visit(query, head, keys, weights);
      }
    }
  }

  [[nodiscard]] DoubleMatrix Output() const {
    DoubleMatrix y(x.rows(), heads.dim());
    ForEachQuery([&](int query, int head, const std::vector<int>& keys, const DoubleVector& p) {
      for (int i = 0; i < heads.head_dim; ++i) {
        y(query, Column(0, head, i)) =
            Sum(Size(keys), [&](int j) { return p[j] * x(keys[j], Column(2, head, i)); });
      }
    });
    return y;
  }

  [[nodiscard]] DoubleMatrix InputDeriv(const Matrix& dy) const {
    DoubleMatrix dx(x.rows(), x.cols());
    ForEachQuery([&](int query, int head, const std::vector<int>& keys, const DoubleVector& p) {
      const auto dp = [&](int j) {
        return Sum(heads.head_dim, [&](int i) {
          return double{dy(query, Column(0, head, i))} * x(keys[j], Column(2, head, i));
        });
      };
      const double mean = Sum(Size(keys), [&](int j) { return p[j] * dp(j); });
      for (int j = 0; j < Size(keys); ++j) {
        const double ds = p[j] * (dp(j) - mean);
        if (heads.max_distance > 0) dx(query, TermColumn(head, query, keys[j])) += ds;
        for (int i = 0; i < heads.head_dim; ++i) {
          dx(query, Column(0, head, i)) += ds * Scale() * x(keys[j], Column(1, head, i));
          dx(keys[j], Column(1, head, i)) += ds * Scale() * x(query, Column(0, head, i));
          dx(keys[j], Column(2, head, i)) += p[j] * dy(query, Column(0, head, i));
        }
      }
    });
    return dx;
  }

  [[nodiscard]] double Scale() const { return 1 / std::sqrt(heads.head_dim); }
  [[nodiscard]] int Column(int part, int head, int i) const {
    return part * heads.dim() + head * heads.head_dim + i;
  }
  [[nodiscard]] int TermColumn(int head, int query, int key) const {
    const int most = heads.max_distance;
    return 3 * heads.dim() + head * heads.terms_per_head() + most +
           std::clamp((key - query) / sequences, -most, most);
  }

  op::AttentionHeads heads;
  int sequences;
  std::vector<bool> is_valid;
  Matrix x;
};

TEST_P(Operations, SelfAttentionInTilesOfBatchedGemmsEqualsThatOnAllScores) {
  const int head_dim = std::min(cols_, 21);
  const int sequences = SequencesIn(rows_);
  for (const op::AttentionHeads& heads : {op::AttentionHeads{2, head_dim},
                                          {3, head_dim, 4},
                                          {1, head_dim, 2, 40, 3},
                                          {2, head_dim, 0, 0, 0}}) {
    for (const bool has_padding : {false, true}) {
      SCOPED_TRACE(fmt::format("{} heads, left {}, {}", heads.count, heads.left, has_padding));
      const auto padded = [&](const Matrix& values) {
        return has_padding ? WithPaddedRows(values, 0) : values;
      };
      PlainAttention plain{
          heads, sequences, {}, padded(RandomMatrix(random_, rows_, heads.input_dim()))};
      for (int row = 0; row < rows_; ++row) plain.is_valid.push_back(!has_padding || IsValid(row));
      const op::SequenceRows rows{sequences, has_padding ? ValidColumn() : CuSubMatrix()};
      const Matrix dy = padded(RandomMatrix(random_, rows_, heads.dim()));
      const CuSubMatrix y = Blank(rows_, heads.dim());
      const CuSubMatrix dx = Blank(rows_, heads.input_dim());
      backend_->Run(op::SelfAttention{y, Put(plain.x), rows, heads});
      backend_->Run(op::SelfAttentionBackward{dx, Put(plain.x), Put(dy), rows, heads});
      EXPECT_TRUE(IsNear(padded(Get(y)), plain.Output(), kTolerance));
      EXPECT_TRUE(IsNear(padded(Get(dx)), plain.InputDeriv(dy), kTolerance));
    }
  }
}

// The primitives of attention's decomposition, for a tile in the middle.
TEST_P(Operations, ScoresAreMaskedAndSummedByDistance) {
  const int sequences = SequencesIn(rows_);
  const int frames = rows_ / sequences;
  const op::AttentionHeads heads{2, 1, 1, 3, 1};
  const op::AttentionTile tile = heads.TileAt(frames / 2, 2, frames);
  const int rows = tile.queries * sequences;
  const Matrix scores = RandomMatrix(random_, 2 * rows, tile.keys);
  const Matrix terms = RandomMatrix(random_, rows, 6);
  const auto distance = [&](int row, int key) {
    return tile.first_key + key - tile.first_query - row / sequences;
  };
  const auto term_of = [&](int row, int key) { return std::clamp(distance(row, key), -1, 1) + 1; };

  const op::MaskScores mask{Put(scores), Put(terms), {sequences, ValidColumn()}, heads, tile};
  backend_->Run(mask);
  const auto expected = [&](int r, int key) {
    const int row = r / 2;
    const bool is_seen = distance(row, key) >= -3 && distance(row, key) <= 1 &&
                         IsValid((tile.first_key + key) * sequences + row % sequences);
    return is_seen ? scores(r, key) + terms(row, r % 2 * 3 + term_of(row, key))
                   : op::kExcludedScore;
  };
  EXPECT_EQ(Get(mask.out), Matrix(Tabulate(2 * rows, tile.keys, expected)));
  EXPECT_TRUE(Gives(op::SumByDistance{Blank(rows, 6), Put(scores), sequences, heads, tile},
                    [&](int row, int c) {
                      return Sum(tile.keys, [&](int key) {
                        return term_of(row, key) == c % 3 ? scores(2 * row + c / 3, key) : 0;
                      });
                    }));
}

TEST_P(Operations, RotateTurnsPairsByTheFrameAndBack) {
  const int half = std::max(cols_ / 7, 1);
  const int sequences = SequencesIn(rows_);
  const Matrix x = RandomMatrix(random_, rows_, 6 * half + 1);
  const Matrix frequencies(Tabulate(1, half, [](int, int j) { return std::ldexp(1, -j); }));
  op::Rotate rotate{Blank(rows_, x.cols()), Put(x), Put(frequencies), sequences, 2};
  EXPECT_TRUE(Gives(rotate, [&](int r, int c) -> double {
    if (c >= 4 * half) return x(r, c);
    const double angle = std::ldexp(r / sequences, -(c % half));
    const double other = c / half % 2 == 0 ? -x(r, c + half) : x(r, c - half);
    return x(r, c) * std::cos(angle) + other * std::sin(angle);
  }));
  rotate.in = rotate.out;
  rotate.turns_back = true;
  EXPECT_TRUE(Gives(rotate, [&](int r, int c) { return x(r, c); }));
}

TEST_P(Operations, DepthwiseConvolutionInBothDirections) {
  const op::TimeTaps taps{8, 5, SequencesIn(rows_)};
  const Matrix weights = RandomMatrix(random_, taps.count, cols_);
  const auto convolved = [&](int r, int c, int direction) {
    return Sum(taps.count, [&](int tap) {
      const int source = r + direction * (tap - taps.left) * taps.sequences;
      return source >= 0 && source < rows_ ? double{x_(source, c)} * weights(tap, c) : 0;
    });
  };
  EXPECT_TRUE(Gives(
      op::DepthwiseConvolution{Blank(rows_, cols_), Put(x_), Put(weights), Put(vector_), taps},
      [&](int r, int c) { return vector_(0, c) + convolved(r, c, 1); }));
  EXPECT_TRUE(
      Gives(op::DepthwiseConvolution{Blank(rows_, cols_), Put(x_), Put(weights), {}, taps, true},
            [&](int r, int c) { return convolved(r, c, -1); }));
}

TEST_P(Operations, GroupedConvolutionIsAGemmForEachGroup) {
  const op::TimeTaps taps{8, 2, SequencesIn(rows_)};
  constexpr int kOutputs = 5;  // Of a group.
  for (const int width : BlockDims()) {
    const int groups = cols_ / width;
    const Matrix weights = RandomMatrix(random_, taps.count * width, groups * kOutputs);
    const Matrix bias = RandomMatrix(random_, 1, weights.cols());
    EXPECT_TRUE(Gives(op::GroupedConvolution{Blank(rows_, weights.cols()), Put(x_), Put(weights),
                                             Put(bias), taps, groups},
                      [&](int r, int c) {
                        return bias(0, c) + Sum(weights.rows(), [&](int k) {
                                 const int source = r + (k / width - taps.left) * taps.sequences;
                                 if (source < 0 || source >= rows_) return 0.0;
                                 return double{x_(source, c / kOutputs * width + k % width)} *
                                        weights(k, c);
                               });
                      }));
  }
}

}  // namespace
}  // namespace jebena
