// Each GEMM is batched over all heads of all sequences.
#include <cmath>

#include "cudamatrix/backend.h"
#include "cudamatrix/scratch.h"

namespace jebena::op {
namespace {

constexpr int kQueriesPerTile = 256;

// Queries, keys and values without padding between rows, so that heads lie at one distance.
class PackedHeads {
 public:
  PackedHeads(Scratch& scratch, const CuSubMatrix& x, const SequenceRows& sequences,
              const AttentionHeads& heads)
      : backend_(scratch.backend()),
        x_(x),
        sequences_(sequences),
        heads_(heads),
        queries_(scratch.Packed(x.rows(), heads.dim())),
        keys_(scratch.Packed(x.rows(), heads.dim())),
        values_(scratch.Packed(x.rows(), heads.dim())) {
    const std::array<ScaledCopy, 3> copies = {
        {{queries_, heads.Queries(x)}, {keys_, heads.Keys(x)}, {values_, heads.Values(x)}}};
    backend_.Run(Copies{copies});
  }

  [[nodiscard]] const CuSubMatrix& queries() const { return queries_; }
  [[nodiscard]] const CuSubMatrix& keys() const { return keys_; }
  [[nodiscard]] const CuSubMatrix& values() const { return values_; }
  [[nodiscard]] float scale() const { return 1 / std::sqrt(static_cast<float>(heads_.head_dim)); }

  template <class Visit>
  void ForEachTile(const Visit& visit) const {
    const int frames = sequences_.Frames(x_);
    for (int first = 0; first < frames; first += kQueriesPerTile)
      visit(heads_.TileAt(first, kQueriesPerTile, frames));
  }

  CuSubMatrix NewScores(Scratch& scratch, const AttentionTile& tile) const {
    return scratch.Matrix(tile.queries * batch(), tile.keys);
  }

  // The softmax of the tile's scores.
  CuSubMatrix Weights(Scratch& scratch, const AttentionTile& tile) const {
    const CuSubMatrix scores = NewScores(scratch, tile);
    Multiply({ByHead(scores), AtQueries(queries_, tile), AtKeys(keys_, tile), Transpose::kRight,
              scale()});
    backend_.Run(MaskScores{scores, TermsOf(x_, tile), sequences_, heads_, tile});
    backend_.Run(Softmax{SoftmaxKind::kPlain, scores, scores});
    return scores;
  }

  [[nodiscard]] CuSubMatrix TermsOf(const CuSubMatrix& x, const AttentionTile& tile) const {
    return heads_.Terms(sequences_.At(x, tile.first_query, tile.queries));
  }

  // These give a batch with a matrix per sequence and head.
  [[nodiscard]] CuSubMatrix ByHead(const CuSubMatrix& scores) const {
    return SequenceRows{batch()}.Of(scores, 0).Batched(batch(), scores.stride());
  }
  [[nodiscard]] CuSubMatrix AtQueries(const CuSubMatrix& packed, const AttentionTile& tile) const {
    return AtFrames(packed, tile.first_query, tile.queries);
  }
  [[nodiscard]] CuSubMatrix AtKeys(const CuSubMatrix& packed, const AttentionTile& tile) const {
    return AtFrames(packed, tile.first_key, tile.keys);
  }

  void Multiply(const Gemm& batch) const { backend_.Run(BatchedGemm{batch}); }

 private:
  [[nodiscard]] int batch() const { return sequences_.count * heads_.count; }

  [[nodiscard]] CuSubMatrix AtFrames(const CuSubMatrix& packed, int first, int count) const {
    const CuSubMatrix frames = sequences_.Of(packed, 0).Rows(first, count);
    return frames.Cols(0, heads_.head_dim).Batched(batch(), heads_.head_dim);
  }

  Backend& backend_;
  CuSubMatrix x_;
  SequenceRows sequences_;
  AttentionHeads heads_;
  CuSubMatrix queries_;
  CuSubMatrix keys_;
  CuSubMatrix values_;
};

}  // namespace

void SelfAttention::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const PackedHeads in(scratch, x, sequences, heads);
  const CuSubMatrix y = scratch.Packed(out.rows(), out.cols());
  in.ForEachTile([&](const AttentionTile& tile) {
    Scratch of_tile(backend);
    const CuSubMatrix weights = in.Weights(of_tile, tile);
    in.Multiply({in.AtQueries(y, tile), in.ByHead(weights), in.AtKeys(in.values(), tile)});
  });
  backend.Run(Copy(out, y));
}

void SelfAttentionBackward::Decompose(Backend& backend) const {
  using enum Transpose;
  constexpr WriteMode kAdd = WriteMode::kAccumulate;
  Scratch scratch(backend);
  const PackedHeads in(scratch, x, sequences, heads);
  const auto packed = [&] { return scratch.Packed(y_deriv.rows(), y_deriv.cols()); };
  const CuSubMatrix dy = packed();
  const CuSubMatrix d_queries = packed();
  const CuSubMatrix d_keys = packed();
  const CuSubMatrix d_values = packed();
  backend.Run(Copies{std::to_array<ScaledCopy>({{dy, y_deriv}, {d_keys}, {d_values}})});

  in.ForEachTile([&](const AttentionTile& tile) {
    Scratch of_tile(backend);
    const CuSubMatrix weights = in.Weights(of_tile, tile);
    const CuSubMatrix d_scores = in.NewScores(of_tile, tile);
    const CuSubMatrix d = in.ByHead(d_scores);
    in.Multiply(
        {in.AtKeys(d_values, tile), in.ByHead(weights), in.AtQueries(dy, tile), kLeft, 1, kAdd});
    in.Multiply({d, in.AtQueries(dy, tile), in.AtKeys(in.values(), tile), kRight});
    backend.Run(SoftmaxBackward{SoftmaxKind::kPlain, d_scores, weights, d_scores});
    backend.Run(SumByDistance{in.TermsOf(out, tile), d_scores, sequences.count, heads, tile});
    in.Multiply(
        {in.AtQueries(d_queries, tile), d, in.AtKeys(in.keys(), tile), kNeither, in.scale()});
    in.Multiply(
        {in.AtKeys(d_keys, tile), d, in.AtQueries(in.queries(), tile), kLeft, in.scale(), kAdd});
  });
  backend.Run(Copies{std::to_array<ScaledCopy>({{heads.Queries(out), d_queries},
                                                {heads.Keys(out), d_keys},
                                                {heads.Values(out), d_values}})});
}

}  // namespace jebena::op
