// Batch-norm's passes that write a whole matrix. They wait for memory.

// Rows from `first_row` on, which is where the optional `bypass` begins.
inline void NormalizeRows(const op::BatchNorm& op, int first_row, int rows,
                          const CuSubMatrix& bypass, const Threads& threads) {
  const int cols = op.out.cols();
  const float floor = op.x.applies_relu ? 0 : -std::numeric_limits<float>::infinity();
  const CuSubMatrix& masks = op.dropout_mask;
  const std::vector<float> ones(masks.empty() ? cols : 0, 1);
  threads.Split(rows, 1, cols, [&](int begin, int end) HWY_ATTR {
    const FloatRows values(op.x.values, 0, cols);
    const FloatRows results(op.out, 0, cols);
    std::optional<FloatRows> addends;
    if (!bypass.empty()) addends.emplace(bypass, 0, cols);
    for (int row = first_row + begin; row < first_row + end; results.Finish(row++)) {
      float* out = results.ToWrite(row);
      const float* x = values.Read(row);
      const float* addend = addends ? addends->Read(row - first_row) : nullptr;
      const float* mask = masks.empty() ? ones.data() : RowData(masks, row % masks.rows());
      const bool is_padded = !op.valid.empty() && *RowData(op.valid, row) == 0;
      ForEachVector(0, cols,
                    [=, mean = RowData(op.mean), scale = RowData(op.scale),
                     weight = op.bypass_scale](auto d, int col) HWY_ATTR {
                      const auto at = [d, col](const float* in)
                                          HWY_ATTR { return hn::LoadU(d, in + col); };
                      PrefetchStream(x + col);
                      PrefetchStream(out + col);
                      auto y = functor::BatchNorm(functor::AtLeast(at(x), hn::Set(d, floor)),
                                                  at(mean), at(scale), at(mask));
                      if (addend != nullptr) {
                        PrefetchStream(addend + col);
                        y = hn::MulAdd(at(addend), hn::Set(d, weight), is_padded ? hn::Zero(d) : y);
                      }
                      hn::StoreU(y, d, out + col);
                    });
    }
  });
}

inline void Run(const op::BatchNorm& op, const Threads& threads) {
  if (op.bypass.empty()) NormalizeRows(op, 0, op.out.rows(), {}, threads);
  for (const CuTile& tile : op.bypass)
    NormalizeRows(op, tile.first_row, tile.view.rows(), tile.view, threads);
}

// Threads split the columns, so their number does not change the order of the sum of squares.
inline void Run(const op::BatchNormBackward& op, const Threads& threads) {
  const int cols = op.out.cols();
  const float floor = op.x.applies_relu ? 0 : -std::numeric_limits<float>::infinity();
  // For the vectors that are absent.
  const std::vector<float> zeros(cols);
  const std::vector<float> ones(cols, 1);
  std::vector<float> unwanted(cols);
  const op::FusedRelu relu = op.relu.value_or(op::FusedRelu());
  const float* repair = relu.repair.empty() ? zeros.data() : RowData(relu.repair);
  float* squares = relu.deriv_squares.empty() ? unwanted.data() : RowData(relu.deriv_squares);
  threads.Split(cols, kCacheLineFloats, op.out.rows(), [&](int begin, int end) HWY_ATTR {
    const FloatRows x(op.x.values, begin, end);
    const FloatRows y_deriv(op.y_deriv, begin, end);
    const FloatRows results(op.out, begin, end);
    for (int row = 0; row < op.out.rows(); results.Finish(row++)) {
      float* out = results.ToWrite(row);
      if (!op.valid.empty() && *RowData(op.valid, row) == 0) {
        std::copy(repair + begin, repair + end, out + begin);
        continue;
      }
      const CuSubMatrix& masks = op.dropout_mask;
      const std::array<const float*, 7> in = {
          y_deriv.Read(row),
          masks.empty() ? ones.data() : RowData(masks, row % masks.rows()),
          x.Read(row),
          RowData(op.mean),
          RowData(op.scale),
          RowData(op.deriv_mean),
          RowData(op.deriv_slope)};
      ForEachVector(begin, end, [=, has_relu = op.relu.has_value()](auto d, int col) HWY_ATTR {
        const auto at = [d, col](const float* values)
                            HWY_ATTR { return hn::LoadU(d, values + col); };
        for (const float* row_values : {in[0], in[2]}) PrefetchStream(row_values + col);
        const auto input = functor::AtLeast(at(in[2]), hn::Set(d, floor));
        auto deriv = functor::BatchNormBackward(at(in[0]), at(in[1]), input, at(in[3]), at(in[4]),
                                                at(in[5]), at(in[6]));
        if (has_relu) {
          hn::StoreU(hn::MulAdd(deriv, deriv, at(squares)), d, squares + col);
          deriv = functor::ReluBackward(input, deriv, at(repair));
        }
        hn::StoreU(deriv, d, out + col);
      });
    }
  });
}
