// Kernels of statistics, pooling and attention.

// Several rows are added in one pass over the sums.
template <bool kWithSquares, size_t... kRow>
void AddRows(const op::SumWindow& op, int row, bool starts, const float* const* rows,
             std::index_sequence<kRow...>) {
  float* sums = RowData(op.out, row);
  float* squares = kWithSquares ? RowData(op.squares, row) : nullptr;
  const std::array<const float*, sizeof...(kRow)> in = {rows[kRow]...};
  ForEachVector(0, op.out.cols(), [=, scale = op.scale](auto d, int col) HWY_ATTR {
    const auto add_up = [&](float* out, const auto& factor) HWY_ATTR {
      auto sum = starts ? hn::Zero(d) : hn::LoadU(d, out + col);
      ((sum = hn::MulAdd(hn::LoadU(d, in[kRow] + col), factor(in[kRow]), sum)), ...);
      hn::StoreU(sum, d, out + col);
    };
    add_up(sums, [&](const float*) HWY_ATTR { return hn::Set(d, scale); });
    if (kWithSquares)
      add_up(squares, [&](const float* x) HWY_ATTR { return hn::LoadU(d, x + col); });
  });
}

template <bool kWithSquares>
void SumWindows(const op::SumWindow& op, int begin, int end) {
  constexpr int kAtOnce = 8;
  std::vector<const float*> rows;
  for (int row = begin; row < end; ++row) {
    const std::span<const SparseElement> frames = SparseRow(op.window, row);
    rows.clear();
    for (const SparseElement& frame : frames) {
      if (op.place == op::SumWindow::kEveryPlace || frame.value == static_cast<float>(op.place))
        rows.push_back(RowData(op.in, frame.index));
    }
    int i = 0;
    for (; i + kAtOnce <= Size(rows); i += kAtOnce)
      AddRows<kWithSquares>(op, row, i == 0, &rows[i], std::make_index_sequence<kAtOnce>());
    for (; i < Size(rows); ++i)
      AddRows<kWithSquares>(op, row, i == 0, &rows[i], std::make_index_sequence<1>());
    if (rows.empty()) std::fill_n(RowData(op.out, row), op.out.cols(), 0.0F);
    if (rows.empty() && kWithSquares) std::fill_n(RowData(op.squares, row), op.out.cols(), 0.0F);
    if (!op.counts.empty()) *RowData(op.counts, row) = static_cast<float>(frames.size());
  }
}

inline void Run(const op::SumWindow& op, const Threads& threads) {
  threads.Split(op.out.rows(), 1, op.out.cols(), [&](int begin, int end) HWY_ATTR {
    op.squares.empty() ? SumWindows<false>(op, begin, end) : SumWindows<true>(op, begin, end);
  });
}

// The memo of pooling is the count for an average, the result for a norm, and otherwise the row
// that was chosen.
using PoolMode = op::FramePooling::Mode;

// base^power, for 0 <= base, and a result that does not overflow. It is 0 for a base of 0.
HWY_INLINE auto PowerOf(auto d, auto base, float power) {
  const auto result = KeepingNan(base, ExpOf(hn::Mul(hn::Log(d, base), hn::Set(d, power))));
  return hn::IfThenZeroElse(hn::Eq(base, hn::Zero(d)), result);
}

// In units of the largest value, so that no power overflows.
inline void PoolNorms(const op::PoolFrames& op, std::span<const SparseElement> frames, float* norms,
                      float* sums) {
  const int cols = op.out.cols();
  const float p = op.pooling.p;
  const auto larger = [](auto, auto unit, auto x) HWY_ATTR { return hn::Max(unit, hn::Abs(x)); };
  const auto add_power = [p](auto d, auto sum, auto x, auto unit) HWY_ATTR {
    return hn::Add(sum, PowerOf(d, hn::Div(hn::Abs(x), unit), p));
  };
  const auto root = [p](auto d, auto sum, auto unit)
                        HWY_ATTR { return hn::Mul(unit, PowerOf(d, sum, 1 / p)); };
  std::fill_n(norms, cols, std::numeric_limits<float>::min());
  for (const SparseElement& frame : frames)
    Map(norms, cols, larger, norms, RowData(op.x, frame.index));
  for (const SparseElement& frame : frames)
    Map(sums, cols, add_power, sums, RowData(op.x, frame.index), norms);
  Map(norms, cols, root, sums, norms);
  std::copy_n(norms, cols, sums);
}

inline void PoolMaxima(const op::PoolFrames& op, std::span<const SparseElement> frames,
                       float* maxima, float* chosen) {
  for (const SparseElement& frame : frames) {
    const float* values = RowData(op.x, frame.index);
    ForEachVector(0, op.out.cols(), [&](auto d, int col) HWY_ATTR {
      const auto x = hn::LoadU(d, values + col);
      const auto best = hn::LoadU(d, maxima + col);
      const auto wins = hn::Or(hn::Gt(x, best), hn::Not(hn::Eq(x, x)));
      hn::StoreU(hn::IfThenElse(wins, x, best), d, maxima + col);
      hn::StoreU(hn::IfThenElse(wins, hn::Set(d, static_cast<float>(frame.index)),
                                hn::LoadU(d, chosen + col)),
                 d, chosen + col);
    });
  }
}

inline void Run(const op::PoolFrames& op, const Threads& threads) {
  const int cols = op.out.cols();
  const PoolMode mode = op.pooling.mode;
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    const std::span<const SparseElement> frames = SparseRow(op.window, row);
    float* out = RowData(op.out, row);
    float* memo = RowData(op.memo, row);
    std::fill_n(out, cols, 0.0F);
    std::fill_n(memo, cols, 0.0F);
    if (frames.empty()) return;
    if (mode == PoolMode::kPnorm) return PoolNorms(op, frames, out, memo);
    if (mode == PoolMode::kSum || mode == PoolMode::kAverage) {
      const float count = mode == PoolMode::kSum ? 1 : static_cast<float>(frames.size());
      for (const SparseElement& frame : frames)
        AddScaled(out, cols, 1 / count, RowData(op.x, frame.index));
      std::fill_n(memo, cols, count);
      return;
    }
    const int chosen = (mode == PoolMode::kLast ? frames.back() : frames.front()).index;
    std::copy_n(RowData(op.x, chosen), cols, out);
    std::fill_n(memo, cols, static_cast<float>(chosen));
    if (mode == PoolMode::kMax) PoolMaxima(op, frames.subspan(1), out, memo);
  });
}

inline void Run(const op::PoolFramesBackward& op, const Threads& threads) {
  const int cols = op.out.cols();
  const PoolMode mode = op.pooling.mode;
  const auto shared = [](auto, auto g, auto count) HWY_ATTR { return hn::Div(g, count); };
  const auto of_norm = [p = op.pooling.p](auto d, auto g, auto norm, auto x) HWY_ATTR {
    const auto slope = hn::CopySign(PowerOf(d, hn::Div(hn::Abs(x), norm), p - 1), x);
    return hn::IfThenZeroElse(hn::Eq(x, hn::Zero(d)), hn::Mul(g, slope));
  };
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* out = RowData(op.out, row);
    const std::span<const SparseElement> readers = SparseRow(op.readers, row);
    if (readers.empty()) return static_cast<void>(std::fill_n(out, cols, 0.0F));
    const float* derivs = RowData(op.y_deriv, readers.front().index);
    const float* memo = RowData(op.memo, readers.front().index);
    if (mode == PoolMode::kSum || mode == PoolMode::kAverage)
      return Map(out, cols, shared, derivs, memo);
    if (mode == PoolMode::kPnorm) return Map(out, cols, of_norm, derivs, memo, RowData(op.x, row));
    const auto if_chosen = [own = static_cast<float>(row)](auto d, auto g, auto chosen) HWY_ATTR {
      return hn::IfThenElseZero(hn::Eq(chosen, hn::Set(d, own)), g);
    };
    Map(out, cols, if_chosen, derivs, memo);
  });
}

inline int PlaceOf(const SparseElement& frame) { return static_cast<int>(frame.value); }

// The row of a window that holds its query.
inline int OwnRow(std::span<const SparseElement> frames, const op::AttentionShape& shape) {
  return std::find_if(frames.begin(), frames.end(),
                      [&](const SparseElement& frame) { return PlaceOf(frame) == shape.own_place; })
      ->index;
}

// The `head`-th of the equal parts of a row.
inline float* HeadOf(const CuSubMatrix& matrix, int row, int head,
                     const op::AttentionShape& shape) {
  return RowData(matrix, row) + ptrdiff_t{head} * (matrix.cols() / shape.heads);
}

inline void Run(const op::Attend& op, const Threads& threads) {
  const op::AttentionShape& shape = op.shape;
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    for (const CuSubMatrix* result : {&op.out, &op.weights, &op.entropies}) {
      std::fill_n(RowData(*result, row), result->cols(), 0.0F);
    }
    const std::span<const SparseElement> frames = SparseRow(op.window, row);
    for (int head = 0; !frames.empty() && head < shape.heads; ++head) {
      const float* own = HeadOf(op.x, OwnRow(frames, shape), head, shape);
      float* weights = HeadOf(op.weights, row, head, shape);
      float* out = HeadOf(op.out, row, head, shape);
      std::copy_n(own + shape.terms_col(), shape.places, weights);
      for (const SparseElement& frame : frames) {
        weights[PlaceOf(frame)] +=
            shape.key_scale *
            Dot(own + shape.query_col(), HeadOf(op.x, frame.index, head, shape), shape.key_dim);
      }
      Softmax(weights, weights, shape.places);
      for (const SparseElement& frame : frames) {
        AddScaled(out, shape.value_dim, weights[PlaceOf(frame)],
                  HeadOf(op.x, frame.index, head, shape) + shape.key_dim);
      }
      if (shape.with_weights) std::copy_n(weights, shape.places, out + shape.value_dim);
      RowData(op.entropies, row)[head] = -SumOver(shape.places, [=](auto d, int place) HWY_ATTR {
        return hn::Mul(hn::LoadU(d, weights + place), hn::Log(d, hn::LoadU(d, weights + place)));
      });
    }
  });
}

// Writes the derivatives of one result's scores into `scratch`.
inline void BackToScores(const op::AttendBackward& op, int row, int head) {
  const op::AttentionShape& shape = op.shape;
  const float* g = HeadOf(op.y_deriv, row, head, shape);
  const float* weights = HeadOf(op.weights, row, head, shape);
  float* derivs = HeadOf(op.scratch, row, head, shape);
  for (int place = 0; place < shape.places; ++place)
    derivs[place] = shape.with_weights ? g[shape.value_dim + place] : 0;
  for (const SparseElement& frame : SparseRow(op.window, row)) {
    derivs[PlaceOf(frame)] +=
        Dot(g, HeadOf(op.x, frame.index, head, shape) + shape.key_dim, shape.value_dim);
  }
  SoftmaxBackward(derivs, weights, derivs, shape.places);
}

// Adds what one result owes to the row `row` of the input.
inline void BackToInput(const op::AttendBackward& op, int row, int head,
                        const SparseElement& reader) {
  const op::AttentionShape& shape = op.shape;
  const std::span<const SparseElement> frames = SparseRow(op.window, reader.index);
  const float* derivs = HeadOf(op.scratch, reader.index, head, shape);
  float* out = HeadOf(op.out, row, head, shape);
  AddScaled(out, shape.key_dim, shape.key_scale * derivs[PlaceOf(reader)],
            HeadOf(op.x, OwnRow(frames, shape), head, shape) + shape.query_col());
  AddScaled(out + shape.key_dim, shape.value_dim,
            HeadOf(op.weights, reader.index, head, shape)[PlaceOf(reader)],
            HeadOf(op.y_deriv, reader.index, head, shape));
  if (PlaceOf(reader) != shape.own_place) return;
  for (const SparseElement& frame : frames) {
    AddScaled(out + shape.query_col(), shape.key_dim, shape.key_scale * derivs[PlaceOf(frame)],
              HeadOf(op.x, frame.index, head, shape));
  }
  AddScaled(out + shape.terms_col(), shape.places, 1, derivs);
}

inline void Run(const op::AttendBackward& op, const Threads& threads) {
  ForEachRow(threads, op.y_deriv, [&](int row) HWY_ATTR {
    for (int head = 0; head < op.shape.heads; ++head) BackToScores(op, row, head);
  });
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    std::fill_n(RowData(op.out, row), op.out.cols(), 0.0F);
    for (const SparseElement& reader : SparseRow(op.readers, row)) {
      for (int head = 0; head < op.shape.heads; ++head) BackToInput(op, row, head, reader);
    }
  });
}
