// Kernels of the nonlinearities. All of them pass NaN on, so that a diverged model shows.

// Highway's exp and tanh turn NaN into a number.
template <class Vector>
HWY_INLINE Vector KeepingNan(Vector x, Vector result) {
  return hn::IfThenElse(hn::Eq(x, x), result, x);
}

// On the way they convert it to an integer, which is undefined where they run as plain C++.
template <class Vector>
HWY_INLINE Vector WithoutNan(Vector x) {
  return hn::IfThenElseZero(hn::Eq(x, x), x);
}

// For x <= 104.
template <class Tag, class Vector>
HWY_INLINE Vector ExpOf(Tag d, Vector x) {
  return KeepingNan(x, hn::Exp(d, WithoutNan(x)));
}

// Each function has its value, its slope in terms of that value, and the direction in which
// self-repair pushes.
struct Relu {
  static HWY_INLINE auto Value(auto d, auto x) {
    return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d)), x);
  }
  static HWY_INLINE auto Slope(auto d, auto y) {
    return hn::IfThenElseZero(hn::Gt(y, hn::Zero(d)), hn::Set(d, 1.0F));
  }
  static HWY_INLINE auto Repair(auto d, auto /*y*/) { return hn::Set(d, 1.0F); }
};

struct Sigmoid {
  static HWY_INLINE auto Value(auto d, auto x) {
    const auto one = hn::Set(d, 1.0F);
    const auto decay = ExpOf(d, hn::Neg(hn::Abs(x)));  // Cannot overflow.
    return hn::Div(hn::IfThenElse(hn::Lt(x, hn::Zero(d)), decay, one), hn::Add(one, decay));
  }
  static HWY_INLINE auto Slope(auto d, auto y) { return hn::Mul(y, hn::Sub(hn::Set(d, 1.0F), y)); }
  static HWY_INLINE auto Repair(auto d, auto y) { return hn::Sub(hn::Set(d, 1.0F), hn::Add(y, y)); }
};

struct Tanh {
  static HWY_INLINE auto Value(auto d, auto x) { return KeepingNan(x, hn::Tanh(d, WithoutNan(x))); }
  static HWY_INLINE auto Slope(auto d, auto y) { return hn::NegMulAdd(y, y, hn::Set(d, 1.0F)); }
  static HWY_INLINE auto Repair(auto /*d*/, auto y) { return hn::Neg(y); }
};

template <class Body>
void WithFunction(Activation function, const Body& body) {
  if (function == Activation::kRelu) return body(Relu());
  if (function == Activation::kSigmoid) return body(Sigmoid());
  body(Tanh());
}

inline void Softmax(float* out, const float* in, int cols) {
  const float maximum = Maximum(in, cols);
  const float sum = SumOver(cols, [=](auto d, int col) HWY_ATTR {
    const auto value = ExpOf(d, hn::Sub(hn::LoadU(d, in + col), hn::Set(d, maximum)));
    hn::StoreU(value, d, out + col);
    return value;
  });
  const auto share = [scale = 1 / sum](auto d, auto value) HWY_ATTR {
    const auto floor = hn::Set(d, 1e-20F);
    const auto y = hn::Mul(value, hn::Set(d, scale));
    return hn::IfThenElse(hn::Lt(y, floor), floor, y);
  };
  Map(out, cols, share, out);
}

inline void LogSoftmax(float* out, const float* in, int cols) {
  const float maximum = Maximum(in, cols);
  const float sum = SumOver(cols, [=](auto d, int col) HWY_ATTR {
    return ExpOf(d, hn::Sub(hn::LoadU(d, in + col), hn::Set(d, maximum)));
  });
  const auto shifted = [maximum, log_sum = std::log(sum)](auto d, auto x) HWY_ATTR {
    return hn::Sub(hn::Sub(x, hn::Set(d, maximum)), hn::Set(d, log_sum));
  };
  Map(out, cols, shifted, in);
}

inline void SoftmaxBackward(float* out, const float* y, const float* y_deriv, int cols) {
  const auto deriv = [dot = Dot(y, y_deriv, cols)](auto d, auto value, auto g)
                         HWY_ATTR { return hn::Mul(value, hn::Sub(g, hn::Set(d, dot))); };
  Map(out, cols, deriv, y, y_deriv);
}

inline void LogSoftmaxBackward(float* out, const float* y, const float* y_deriv, int cols) {
  const float sum =
      SumOver(cols, [=](auto d, int col) HWY_ATTR { return hn::LoadU(d, y_deriv + col); });
  const auto deriv = [sum](auto d, auto value, auto g)
                         HWY_ATTR { return hn::NegMulAdd(ExpOf(d, value), hn::Set(d, sum), g); };
  Map(out, cols, deriv, y, y_deriv);
}

inline void Run(const op::Exp& op, const Threads& threads) {
  const auto exp = [](auto d, auto x) HWY_ATTR {
    const auto overflows = hn::Set(d, 89.0F);
    return ExpOf(d, hn::IfThenElse(hn::Gt(x, overflows), overflows, x));
  };
  MapRows(threads, op.out, exp, op.in);
}

inline void Run(const op::Activate& op, const Threads& threads) {
  if (SpansRow(op.function)) {
    const auto function = op.function == Activation::kSoftmax ? Softmax : LogSoftmax;
    ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
      function(RowData(op.out, row), RowData(op.in, row), op.out.cols());
    });
    return;
  }
  WithFunction(op.function, [&]<class Function>(Function) HWY_ATTR {
    const auto value = [](auto d, auto x) HWY_ATTR { return Function::Value(d, x); };
    MapRows(threads, op.out, value, op.in);
  });
}

inline void Run(const op::ActivateBackward& op, const Threads& threads) {
  if (SpansRow(op.function)) {
    const auto function =
        op.function == Activation::kSoftmax ? SoftmaxBackward : LogSoftmaxBackward;
    ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
      function(RowData(op.out, row), RowData(op.y, row), RowData(op.y_deriv, row), op.out.cols());
    });
    return;
  }
  WithFunction(op.function, [&]<class Function>(Function) HWY_ATTR {
    const auto plain = [](auto d, auto y, auto g)
                           HWY_ATTR { return hn::Mul(g, Function::Slope(d, y)); };
    if (op.repair.empty()) return MapRows(threads, op.out, plain, op.y, op.y_deriv);
    const auto repaired = [plain](auto d, auto y, auto g, auto repair) HWY_ATTR {
      return hn::MulAdd(repair, Function::Repair(d, y), plain(d, y, g));
    };
    ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
      Map(RowData(op.out, row), op.out.cols(), repaired, RowData(op.y, row),
          RowData(op.y_deriv, row), RowData(op.repair));
    });
  });
}

inline void Run(const op::AddActivationSums& op, const Threads& threads) {
  WithFunction(op.function, [&]<class Function>(Function) HWY_ATTR {
    const auto add = [y = Loader(op.y)](auto d, int row, int col, auto& values, auto& slopes)
                         HWY_ATTR {
                           values = hn::Add(values, y(d, row, col));
                           slopes = hn::Add(slopes, Function::Slope(d, y(d, row, col)));
                         };
    if (op.valid.empty())
      return SumColumns(threads, op.y, RowData(op.out), RowData(op.slopes), add);
    SumColumns(threads, op.y, RowData(op.out), RowData(op.slopes),
               [&](auto d, int row, int col, auto& values, auto& slopes) HWY_ATTR {
                 if (*RowData(op.valid, row) != 0) add(d, row, col, values, slopes);
               });
  });
}

inline void Run(const op::SelfRepair& op, const Threads& /*threads*/) {
  const int dim = op.out.cols();
  const int blocks = dim / op.block_dim;
  const float count = *RowData(op.count) * static_cast<float>(blocks);
  for (int first = 0; first < op.block_dim; ++first) {
    float sum = 0;
    for (int col = first; col < dim; col += op.block_dim) sum += RowData(op.slopes)[col];
    const int push = count == 0 ? 0 : int{sum <= op.lower * count} - int{sum > op.upper * count};
    for (int col = first; col < dim; col += op.block_dim) {
      RowData(op.out)[col] = op.scale * static_cast<float>(push);
    }
    if (push != 0) ++*RowData(op.repaired);
  }
}
