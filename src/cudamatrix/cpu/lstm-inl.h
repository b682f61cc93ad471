// The kernels of an LSTM's cell.

// A row that is cut into blocks of one width.
class Blocks {
 public:
  Blocks(float* data, int width) : data_(data), width_(width) {}

  float* operator[](int block) const { return At(block, 0); }

  HWY_INLINE auto Load(auto d, int block, int col) const { return hn::LoadU(d, At(block, col)); }
  HWY_INLINE void Store(auto d, int block, int col, auto values) const {
    hn::StoreU(values, d, At(block, col));
  }
  HWY_INLINE void Add(auto d, int block, int col, auto values) const {
    Store(d, block, col, hn::Add(Load(d, block, col), values));
  }

 private:
  [[nodiscard]] float* At(int block, int col) const { return data_ + block * width_ + col; }

  float* data_;
  ptrdiff_t width_;
};

struct Sigmoid {
  static HWY_INLINE auto Slope(auto y) { return functor::SigmoidSlope(y); }
  static HWY_INLINE auto Backward(auto... operands) {
    return functor::SigmoidBackward(operands...);
  }
};

struct Tanh {
  static HWY_INLINE auto Slope(auto y) { return functor::TanhSlope(y); }
  static HWY_INLINE auto Backward(auto... operands) { return functor::TanhBackward(operands...); }
};

// One row of an LSTM after another. The functions of the new cell have a loop of their own: in one
// long loop, the processor would wait for that.
class LstmRow {
 public:
  explicit LstmRow(const op::LstmInput& in) : LstmRow(in, 0, in.cells()) {}
  // Only some of the cells.
  LstmRow(const op::LstmInput& in, int begin, int end)
      : in_(in),
        begin_(begin),
        end_(end),
        storage_(size_t{1} * kValues * (in.cells() + kCacheLineFloats)),
        values_(storage_.data(), in.cells() + kCacheLineFloats),
        w_(RowData(in.peepholes), in.peepholes.stride()) {}

  HWY_INLINE void ForEachCell(const auto& body) const { ForEachVector(begin_, end_, body); }

  void Compute(int row) {
    x_ = {RowData(in_.x, row), in_.cells()};
    if (in_.has_dropout()) {
      std::copy_n(RowData(in_.x, row) + in_.x.cols() - Size(dropout_), dropout_.size(),
                  dropout_.begin());
    }
    ForEachCell([x = x_, w = w_, values = values_, dropout = dropout_, stride = in_.x.stride()](
                    auto d, int col) HWY_ATTR {
      for (int block = 0; block < op::LstmInput::kFunctions; ++block)
        __builtin_prefetch(x[block] + col + stride);
      const auto c_prev = x.Load(d, 4, col);
      const auto gate = [&](int block) HWY_ATTR {
        return functor::Sigmoid(hn::MulAdd(w.Load(d, block, col), c_prev, x.Load(d, block, col)));
      };
      const auto i = gate(0);
      const auto f = gate(1);
      const auto g = functor::Tanh(x.Load(d, 2, col));
      values.Store(d, kI, col, i);
      values.Store(d, kF, col, f);
      values.Store(d, kG, col, g);
      values.Store(d, kC, col,
                   hn::MulAdd(hn::Mul(hn::Set(d, dropout[1]), f), c_prev,
                              hn::Mul(hn::Mul(hn::Set(d, dropout[0]), i), g)));
    });
    ForEachCell([x = x_, w = w_, values = values_](auto d, int col) HWY_ATTR {
      const auto c = values.Load(d, kC, col);
      values.Store(d, kO, col,
                   functor::Sigmoid(hn::MulAdd(w.Load(d, 2, col), c, x.Load(d, 3, col))));
      values.Store(d, kH, col, functor::Tanh(c));
    });
  }

  // Calls use(c, m, i, f, tanh(a_c), o, tanh(c)). A vector of unknown size cannot be a member of a
  // struct.
  HWY_INLINE void Forward(auto d, int col, const auto& use) const {
    const auto at = [&](int value) HWY_ATTR { return values_.Load(d, value, col); };
    use(at(kC), hn::Mul(Masked(d, 2, at(kO)), at(kH)), at(kI), at(kF), at(kG), at(kO), at(kH));
  }

  // `through(function, number, value, derivative)` gives the derivative at a function's argument.
  // Calls use(the derivatives of the five blocks of x..., c_prev, c).
  HWY_INLINE void Backward(auto d, int col, const Blocks& y_deriv, const auto& through,
                           const auto& use) const {
    Forward(d, col, [&](auto c, auto, auto i, auto f, auto g, auto o, auto h) HWY_ATTR {
      const auto c_prev = x_.Load(d, 4, col);
      const auto dm = Masked(d, 2, y_deriv.Load(d, 1, col));
      const auto da_o = through(Sigmoid(), 3, o, hn::Mul(dm, h));
      const auto dc = hn::Add(through(Tanh(), 4, h, hn::Mul(dm, o)),
                              hn::MulAdd(w_.Load(d, 2, col), da_o, y_deriv.Load(d, 0, col)));
      const auto da_i = through(Sigmoid(), 0, i, hn::Mul(Masked(d, 0, dc), g));
      const auto da_f = through(Sigmoid(), 1, f, hn::Mul(Masked(d, 1, dc), c_prev));
      const auto da_c = through(Tanh(), 2, g, hn::Mul(Masked(d, 0, dc), i));
      const auto peeped = hn::MulAdd(w_.Load(d, 0, col), da_i, hn::Mul(w_.Load(d, 1, col), da_f));
      use(da_i, da_f, da_c, da_o, hn::MulAdd(Masked(d, 1, dc), f, peeped), c_prev, c);
    });
  }

 private:
  enum { kI, kF, kG, kC, kO, kH, kValues };

  HWY_INLINE auto Masked(auto d, int gate, auto values) const {
    return hn::Mul(hn::Set(d, dropout_[gate]), values);
  }

  const op::LstmInput& in_;
  int begin_;
  int end_;
  std::vector<float> storage_;
  Blocks values_;
  Blocks w_;
  Blocks x_{nullptr, 0};
  std::array<float, op::LstmInput::kDropoutMasks> dropout_ = {1, 1, 1};
};

class LstmRepairer {
 public:
  LstmRepairer(const op::LstmRepair& repair, int cells) : slopes_(RowData(repair.slopes), cells) {
    for (int k = 0; k < Size(limits_); ++k) {
      limits_[k] = RowData(repair.settings)[k] * (*RowData(repair.count) + 1);
      scales_[k] = RowData(repair.settings)[Size(limits_) + k];
    }
  }

  // 1 for the cells whose function `number` is repaired, else 0.
  HWY_INLINE auto Flags(auto d, int number, int col) const {
    return hn::IfThenElseZero(hn::Lt(slopes_.Load(d, number, col), hn::Set(d, limits_[number])),
                              hn::Set(d, 1.0F));
  }

  template <class Function>
  HWY_INLINE auto Through(auto d, int col, Function, int number, auto y, auto y_deriv) const {
    const auto scale = hn::Mul(Flags(d, number, col), hn::Set(d, scales_[number]));
    return Function::Backward(y, y_deriv, scale);
  }

 private:
  Blocks slopes_;
  std::array<float, op::LstmInput::kFunctions> limits_{};
  std::array<float, op::LstmInput::kFunctions> scales_{};
};

// Calls `body(row, lstm)`.
template <class Body>
void ForEachLstmRow(const Threads& threads, const op::LstmInput& in, const Body& body) {
  threads.Split(in.x.rows(), 1, in.x.cols(), [&](int begin, int end) HWY_ATTR {
    LstmRow lstm(in);
    for (int row = begin; row < end; ++row) {
      lstm.Compute(row);
      body(row, lstm);
    }
  });
}

inline void Run(const op::Lstm& op, const Threads& threads) {
  ForEachLstmRow(threads, op.in, [&](int row, const LstmRow& lstm) HWY_ATTR {
    const Blocks out(RowData(op.out, row), op.in.cells());
    ForEachVector(0, op.in.cells(), [&](auto d, int col) HWY_ATTR {
      lstm.Forward(d, col, [&](auto c, auto m, auto...) HWY_ATTR {
        out.Store(d, 0, col, c);
        out.Store(d, 1, col, m);
      });
    });
  });
}

// For LstmRow::Backward(). `out` may lie on x.
HWY_INLINE auto StoringInto(const Blocks out, auto d, int col) {
  return [=](auto da_i, auto da_f, auto da_c, auto da_o, auto dc_prev, auto...) HWY_ATTR {
    out.Store(d, 0, col, da_i);
    out.Store(d, 1, col, da_f);
    out.Store(d, 2, col, da_c);
    out.Store(d, 3, col, da_o);
    out.Store(d, 4, col, dc_prev);
  };
}

inline void ZeroMaskDerivatives(const CuSubMatrix& out, const op::LstmInput& in) {
  for (int row = 0; in.has_dropout() && row < out.rows(); ++row) {
    float* end = RowData(out, row) + out.cols();
    std::fill(end - op::LstmInput::kDropoutMasks, end, 0.0F);
  }
}

HWY_NOINLINE inline void DeriveLstmRow(const Blocks out, const LstmRow& lstm, const Blocks y_deriv,
                                       const LstmRepairer repairer) {
  lstm.ForEachCell([&](auto d, int col) HWY_ATTR {
    const auto through = [&](auto... arguments)
                             HWY_ATTR { return repairer.Through(d, col, arguments...); };
    lstm.Backward(d, col, y_deriv, through, StoringInto(out, d, col));
  });
}

// Adds a row's terms, but for the repairs, and also derives it if there is an `out`.
HWY_NOINLINE inline void AddLstmTerms(const Blocks sums, const std::optional<Blocks> out,
                                      const LstmRow& lstm, const Blocks y_deriv,
                                      const LstmRepairer repairer) {
  lstm.ForEachCell([&](auto d, int col) HWY_ATTR {
    const auto through = [&](auto function, int number, auto y, auto deriv) HWY_ATTR {
      sums.Add(d, op::LstmSums::kFirstValue + number, col, y);
      sums.Add(d, op::LstmSums::kFirstSlope + number, col, function.Slope(y));
      return repairer.Through(d, col, function, number, y, deriv);
    };
    const auto add = [&](auto da_i, auto da_f, auto da_c, auto da_o, auto dc_prev, auto c_prev,
                         auto c) HWY_ATTR {
      sums.Add(d, 0, col, hn::Mul(da_i, c_prev));
      sums.Add(d, 1, col, hn::Mul(da_f, c_prev));
      sums.Add(d, 2, col, hn::Mul(da_o, c));
      if (out) StoringInto(*out, d, col)(da_i, da_f, da_c, da_o, dc_prev);
    };
    lstm.Backward(d, col, y_deriv, through, add);
  });
}

// They are the same in all rows.
inline void AddLstmRepairs(const Blocks sums, const LstmRow& lstm, const LstmRepairer& repairer,
                           int rows) {
  lstm.ForEachCell([&](auto d, int col) HWY_ATTR {
    for (int number = 0; number < op::LstmInput::kFunctions; ++number) {
      sums.Add(d, op::LstmSums::kFirstRepaired + number, col,
               hn::Mul(repairer.Flags(d, number, col), hn::Set(d, static_cast<float>(rows))));
    }
  });
}

inline void Run(const op::LstmBackward& op, const Threads& threads) {
  const int cells = op.in.cells();
  const LstmRepairer repairer(op.repair, cells);
  ForEachLstmRow(threads, op.in, [&](int row, const LstmRow& lstm) HWY_ATTR {
    DeriveLstmRow({RowData(op.out, row), cells}, lstm, {RowData(op.y_deriv, row), cells}, repairer);
  });
  ZeroMaskDerivatives(op.out, op.in);
}

inline void Run(const op::LstmSums& op, const Threads& threads) {
  const int cells = op.in.cells();
  const LstmRepairer repairer(op.repair, cells);
  ForEachRow(threads, op.out, [&](int first) HWY_ATTR {
    const Blocks sums(RowData(op.out, first), cells);
    std::fill_n(sums[0], op.out.cols(), 0.0F);
    LstmRow lstm(op.in);
    int count = 0;
    for (int row = first; row < op.y_deriv.rows(); row += op.out.rows()) {
      if (!op.valid.empty() && *RowData(op.valid, row) == 0) continue;
      lstm.Compute(row);
      AddLstmTerms(sums, std::nullopt, lstm, {RowData(op.y_deriv, row), cells}, repairer);
      ++count;
    }
    AddLstmRepairs(sums, lstm, repairer, count);
  });
}

// Threads split the cells, so their number does not change the order of the sums.
inline void Run(const op::LstmBackwardAndSums& op, const Threads& threads) {
  const int cells = op.in.cells();
  const LstmRepairer repairer(op.repair, cells);
  const Blocks sums(RowData(op.sums), cells);
  const int64_t cost = int64_t{op.out.rows()} * op::LstmSums::kBlocks;
  threads.Split(cells, kCacheLineFloats, cost, [&](int begin, int end) HWY_ATTR {
    LstmRow lstm(op.in, begin, end);
    int count = 0;
    for (int row = 0; row < op.out.rows(); ++row) {
      const Blocks out(RowData(op.out, row), cells);
      const Blocks y_deriv(RowData(op.y_deriv, row), cells);
      const bool is_valid = op.valid.empty() || *RowData(op.valid, row) != 0;
      lstm.Compute(row);
      is_valid ? AddLstmTerms(sums, out, lstm, y_deriv, repairer)
               : DeriveLstmRow(out, lstm, y_deriv, repairer);
      count += is_valid ? 1 : 0;
    }
    AddLstmRepairs(sums, lstm, repairer, count);
  });
  ZeroMaskDerivatives(op.out, op.in);
}
