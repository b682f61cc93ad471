// AdamW's step, in one pass over its four buffers.

inline void Run(const op::AdamwStep& op, const Threads& threads) {
  const float clipping = *RowData(op.factor);
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* weights = RowData(op.out, row);
    float* gradient = RowData(op.gradient, row);
    float* means = RowData(op.means, row);
    float* squares = RowData(op.squares, row);
    const float rate = *RowData(op.rates, row);
    ForEachVector(0, op.out.cols(), [=](auto d, int col) HWY_ATTR {
      for (const float* stream : {weights, gradient, means, squares}) PrefetchStream(stream + col);
      const auto g = hn::LoadU(d, gradient + col);
      const auto factor = hn::Set(d, clipping);
      const auto mean =
          functor::MovingMean(hn::LoadU(d, means + col), g, factor, hn::Set(d, op.beta1));
      const auto square =
          functor::MovingSquare(hn::LoadU(d, squares + col), g, factor, hn::Set(d, op.beta2));
      const auto weight = functor::AdamwStep(hn::LoadU(d, weights + col), mean, square,
                                             hn::Set(d, rate), hn::Set(d, op.correction),
                                             hn::Set(d, op.epsilon), hn::Set(d, op.decay));
      hn::StoreU(weight, d, weights + col);
      hn::StoreU(mean, d, means + col);
      hn::StoreU(square, d, squares + col);
      hn::StoreU(hn::Zero(d), d, gradient + col);
    });
  });
}
