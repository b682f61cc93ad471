// The parts of attention that go by the positions of frames.

// In these two, the key of the first score lies `distance` frames after the query.

inline void MaskRow(std::span<float> scores, int distance, const op::AttentionHeads& heads,
                    const float* terms) {
  const int most = heads.max_distance;
  for (int j = 0; most > 0 && j < Size(scores); ++j)
    scores[j] += terms[std::clamp(distance + j, -most, most) + most];
  const auto place = [&](int at) {
    return scores.begin() + std::clamp(at - distance, 0, Size(scores));
  };
  std::fill(scores.begin(), place(-heads.left), op::kExcludedScore);
  std::fill(place(heads.right + 1), scores.end(), op::kExcludedScore);
}

inline void SumRowByDistance(float* terms, std::span<const float> scores, int distance, int most) {
  std::fill_n(terms, 2 * most + 1, 0.0F);
  for (int j = 0; j < Size(scores); ++j)
    terms[std::clamp(distance + j, -most, most) + most] += scores[j];
}

// `valid` has a row for each of the scores.
inline void ExcludePadding(std::span<float> scores, const CuSubMatrix& valid) {
  for (int j = 0; j < Size(scores); ++j) {
    if (*RowData(valid, j) == 0) scores[j] = op::kExcludedScore;
  }
}

inline void Run(const op::MaskScores& op, const Threads& threads) {
  const op::AttentionTile& tile = op.tile;
  ForEachRow(threads, op.out, [&](int row) {
    const int query_row = row / op.heads.count;
    const std::span scores(RowData(op.out, row), tile.keys);
    MaskRow(
        scores, tile.first_key - tile.first_query - query_row / op.sequences.count, op.heads,
        RowData(op.terms, query_row) + ptrdiff_t{row % op.heads.count} * op.heads.terms_per_head());
    const CuSubMatrix valid = op.sequences.Of(op.sequences.valid, query_row % op.sequences.count);
    if (!valid.empty()) ExcludePadding(scores, valid.Rows(tile.first_key, tile.keys));
  });
}

inline void Run(const op::SumByDistance& op, const Threads& threads) {
  const op::AttentionTile& tile = op.tile;
  ForEachRow(threads, op.scores, [&](int row) {
    const int query_row = row / op.heads.count;
    SumRowByDistance(
        RowData(op.out, query_row) + ptrdiff_t{row % op.heads.count} * op.heads.terms_per_head(),
        std::span(RowData(op.scores, row), tile.keys),
        tile.first_key - tile.first_query - query_row / op.sequences, op.heads.max_distance);
  });
}

inline void Run(const op::Rotate& op, const Threads& threads) {
  const int half = op.frequencies.cols();
  const int rotated = 2 * half * op.blocks;
  const int64_t cost = int64_t{op.sequences} * op.in.cols();
  threads.Split(op.in.rows() / op.sequences, 1, cost, [&](int begin, int end) HWY_ATTR {
    std::vector<float> cosines(half);
    std::vector<float> sines(half);
    for (int row = begin * op.sequences; row < end * op.sequences; ++row) {
      const int frame = row / op.sequences;
      for (int j = 0; row % op.sequences == 0 && j < half; ++j) {
        const float angle = static_cast<float>(frame) * RowData(op.frequencies)[j];
        cosines[j] = std::cos(angle);
        sines[j] = op.turns_back ? -std::sin(angle) : std::sin(angle);
      }
      const float* x = RowData(op.in, row);
      float* y = RowData(op.out, row);
      for (int block = 0; block < rotated; block += 2 * half) {
        ForEachVector(0, half, [&](auto d, int j) HWY_ATTR {
          const auto a = hn::LoadU(d, x + block + j);
          const auto b = hn::LoadU(d, x + block + half + j);
          const auto cosine = hn::LoadU(d, &cosines[j]);
          const auto sine = hn::LoadU(d, &sines[j]);
          hn::StoreU(hn::NegMulAdd(b, sine, hn::Mul(a, cosine)), d, y + block + j);
          hn::StoreU(hn::MulAdd(a, sine, hn::Mul(b, cosine)), d, y + block + half + j);
        });
      }
      if (x != y) std::copy(x + rotated, x + op.in.cols(), y + rotated);
    }
  });
}
