// The kernels of a GRU's cell.

inline void Run(const op::Gru& op, const Threads& threads) {
  const CuSubMatrix h = op.out.Cols(0, op.z.cols());
  const auto squash = [](auto d, auto a, auto u) HWY_ATTR { return Tanh::Value(d, hn::Add(a, u)); };
  const auto mix = [](auto, auto z, auto fresh, auto c_prev)
                       HWY_ATTR { return hn::MulAdd(z, c_prev, hn::NegMulAdd(z, fresh, fresh)); };
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* fresh = RowData(h, row);
    Map(fresh, h.cols(), squash, RowData(op.a, row), fresh);
    Map(fresh + h.cols(), h.cols(), mix, RowData(op.z, row), fresh, RowData(op.c_prev, row));
  });
}

inline void Run(const op::GruBackward& op, const Threads& threads) {
  const int cells = op.out.cols();
  const auto of_a = [](auto d, auto z, auto h, auto dh, auto dc) HWY_ATTR {
    return hn::Mul(hn::Add(dh, hn::NegMulAdd(z, dc, dc)), Tanh::Slope(d, h));
  };
  const auto repaired = [](auto, auto da, auto repair, auto h)
                            HWY_ATTR { return hn::NegMulAdd(repair, h, da); };
  const auto of_z = [](auto, auto dc, auto c_prev, auto h)
                        HWY_ATTR { return hn::Mul(dc, hn::Sub(c_prev, h)); };
  const auto of_c_prev = [](auto, auto dc, auto z) HWY_ATTR { return hn::Mul(dc, z); };
  ForEachRow(threads, op.y_deriv, [&](int row) HWY_ATTR {
    float* da = RowData(op.out, row);
    const float* z = RowData(op.z, row);
    const float* h = RowData(op.h, row);
    const float* dh = RowData(op.y_deriv, row);
    const float* dc = dh + cells;
    Map(da, cells, of_a, z, h, dh, dc);
    if (!op.repair.empty()) Map(da, cells, repaired, da, RowData(op.repair), h);
    if (op.z_deriv.empty()) return;
    Map(RowData(op.z_deriv, row), cells, of_z, dc, RowData(op.c_prev, row), h);
    Map(RowData(op.c_prev_deriv, row), cells, of_c_prev, dc, z);
  });
}
