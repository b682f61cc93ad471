// Self-attention, one head of one sequence at a time, and without its padding. A head's keys and
// values are packed once, and stay in the second-level cache with the scores of a tile.

class AttentionHead {
 public:
  static constexpr int kQueriesPerTile = 8 * kBlockRows;

  // Its frames end with the sequence's last valid one.
  AttentionHead(const op::SequenceRows& sequences, const op::AttentionHeads& heads, int number,
                const CuSubMatrix& x)
      : sequences_(sequences),
        heads_(heads),
        sequence_(number / heads.count),
        head_(number % heads.count),
        dim_(heads.head_dim),
        scale_(1 / std::sqrt(static_cast<float>(dim_))),
        valid_(sequences.Of(sequences.valid, sequence_)),
        frames_(CountFrames(sequences.Frames(x))),
        x_(x),
        zeros_(std::max(Widened(frames_), dim_)),
        queries_(Packed(heads.Queries(x), scale_)),
        keys_by_column_(PackedByColumn(heads.Keys(x))),
        weights_(kQueriesPerTile, Widened(frames_)) {}

  void Forward(const CuSubMatrix& out) const {
    const LocalMatrix values = Packed(heads_.Values(x_));
    const Strided y = Own(out);
    ForEachTile([&](const op::AttentionTile& tile) {
      ComputeWeights(tile);
      MultiplyLocal(y.From(tile.first_query, 0), zeros_.data(), weights_.view(),
                    values.view().From(tile.first_key, 0), {tile.queries, dim_, tile.keys});
    });
    ZeroRest(out);
  }

  void Backward(const CuSubMatrix& out, const CuSubMatrix& y_deriv) const {
    const LocalMatrix keys = Packed(heads_.Keys(x_), scale_);
    const LocalMatrix values_by_column = PackedByColumn(heads_.Values(x_));
    const LocalMatrix dy = Packed(y_deriv);
    const LocalMatrix d_scores(kQueriesPerTile, Widened(frames_));
    const LocalMatrix d_keys(frames_, dim_);
    const LocalMatrix d_values(frames_, dim_);
    const Strided d = d_scores.view();
    ForEachTile([&](const op::AttentionTile& tile) {
      const auto [first_query, queries, first_key, seen] = tile;
      const Strided dy_of_tile = dy.view().From(first_query, 0);
      ComputeWeights(tile);
      MultiplyLocal(d_values.view().From(first_key, 0), nullptr, weights_.view().Transposed(),
                    dy_of_tile, {seen, dim_, queries});
      MultiplyLocal(d, zeros_.data(), dy_of_tile, values_by_column.view().From(0, first_key),
                    {queries, RoundUp(seen, kLanes), dim_});
      for (int i = 0; i < queries; ++i) {
        SoftmaxBackward(d.Row(i), weights_.view().Row(i), d.Row(i), seen);
        if (heads_.max_distance == 0) continue;
        SumRowByDistance(Own(heads_.Terms(out)).Row(first_query + i), std::span(d.Row(i), seen),
                         first_key - first_query - i, heads_.max_distance);
      }
      MultiplyLocal(Own(heads_.Queries(out)).From(first_query, 0), zeros_.data(), d,
                    keys.view().From(first_key, 0), {queries, dim_, seen});
      MultiplyLocal(d_keys.view().From(first_key, 0), nullptr, d.Transposed(),
                    queries_.view().From(first_query, 0), {seen, dim_, queries});
    });
    CopyRows(Own(heads_.Keys(out)), d_keys.view(), frames_, dim_);
    CopyRows(Own(heads_.Values(out)), d_values.view(), frames_, dim_);
    for (const CuSubMatrix& part :
         {heads_.Queries(out), heads_.Keys(out), heads_.Values(out), heads_.Terms(out)}) {
      ZeroRest(part);
    }
  }

 private:
  // Scores are computed in whole vectors, from any key on.
  static int Widened(int frames) { return frames + kLanes; }

  // Also forgets `valid_`, unless some of those frames are masked.
  int CountFrames(int frames) {
    if (valid_.empty()) return frames;
    while (frames > 1 && *RowData(valid_, frames - 1) == 0) --frames;
    int first_masked = 0;
    while (first_masked < frames && *RowData(valid_, first_masked) != 0) ++first_masked;
    if (first_masked == frames) valid_ = {};
    return frames;
  }

  // The rows of this sequence, and the columns of this head.
  [[nodiscard]] Strided Own(const CuSubMatrix& matrix) const {
    if (matrix.empty()) return {};
    return Strided::Of(sequences_.Of(matrix, sequence_).ColumnBlocks(heads_.count).Item(head_));
  }

  [[nodiscard]] LocalMatrix Packed(const CuSubMatrix& matrix, float scale = 1) const {
    LocalMatrix packed(frames_, dim_);
    CopyRows(packed.view(), Own(matrix), frames_, dim_, scale);
    return packed;
  }

  [[nodiscard]] LocalMatrix PackedByColumn(const CuSubMatrix& matrix) const {
    LocalMatrix packed(dim_, Widened(frames_));
    const Strided own = Own(matrix);
    const Strided out = packed.view();
    const int whole = frames_ - frames_ % kSquare;
    TransposeInto(out.data, out.stride, own.data, own.stride, whole, dim_);
    TransposeInto(out.data + whole, out.stride, own.Row(whole), own.stride, frames_ - whole, dim_);
    return packed;
  }

  void ZeroRest(const CuSubMatrix& matrix) const {
    const Strided own = Own(matrix);
    for (int frame = frames_; frame < sequences_.Frames(matrix); ++frame)
      std::fill_n(own.Row(frame), matrix.cols() / heads_.count, 0.0F);
  }

  template <class Visit>
  void ForEachTile(const Visit& visit) const {
    for (int first = 0; first < frames_; first += kQueriesPerTile)
      visit(heads_.TileAt(first, kQueriesPerTile, frames_));
  }

  void ComputeWeights(const op::AttentionTile& tile) const {
    MultiplyLocal(weights_.view(), zeros_.data(), queries_.view().From(tile.first_query, 0),
                  keys_by_column_.view().From(0, tile.first_key),
                  {tile.queries, RoundUp(tile.keys, kLanes), dim_});
    const Strided terms = Own(heads_.Terms(x_));
    for (int i = 0; i < tile.queries; ++i) {
      const std::span scores(weights_.view().Row(i), RoundUp(tile.keys, kLanes));
      MaskRow(scores, tile.first_key - tile.first_query - i, heads_,
              terms.Row(tile.first_query + i));
      std::fill(scores.begin() + tile.keys, scores.end(), op::kExcludedScore);
      if (!valid_.empty())
        ExcludePadding(scores.first(tile.keys), valid_.Rows(tile.first_key, tile.keys));
      Softmax(scores.data(), scores.data(), Size(scores));
    }
  }

  const op::SequenceRows& sequences_;
  const op::AttentionHeads& heads_;
  int sequence_;
  int head_;
  int dim_;
  float scale_;
  CuSubMatrix valid_;
  int frames_;
  CuSubMatrix x_;
  std::vector<float> zeros_;
  LocalMatrix queries_;  // Scaled.
  LocalMatrix keys_by_column_;
  LocalMatrix weights_;  // Of one tile.
};

template <class Op, class Work>
void ForEachHead(const Op& op, const Threads& threads, const Work& work) {
  const int64_t frames = op.sequences.Frames(op.x);
  threads.Split(op.sequences.count * op.heads.count, 1, frames * frames,
                [&](int begin, int end) HWY_ATTR {
                  for (int number = begin; number < end; ++number)
                    work(AttentionHead(op.sequences, op.heads, number, op.x));
                });
}

inline void Run(const op::SelfAttention& op, const Threads& threads) {
  ForEachHead(op, threads, [&](const AttentionHead& head) HWY_ATTR { head.Forward(op.out); });
}

inline void Run(const op::SelfAttentionBackward& op, const Threads& threads) {
  ForEachHead(op, threads,
              [&](const AttentionHead& head) HWY_ATTR { head.Backward(op.out, op.y_deriv); });
}
