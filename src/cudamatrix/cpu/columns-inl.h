// The kernels of ops/columns.h.

// out(row, col) = finish(value), where value starts as `first` and becomes
// `add(value, row, col, listed)` for each listed column. A few rows go together: they share the
// reading of the list, and do not wait for each other.
template <class Add, class Finish>
void FoldLists(const Threads& threads, const CuSubMatrix& out, const CuColumnLists& lists,
               float first, const Add& add, const Finish& finish) {
  constexpr int kRowsAtOnce = 4;
  const float* starts = RowData(lists.starts);
  const float* columns = RowData(lists.columns);
  float* results = RowData(out);
  const ptrdiff_t stride = out.stride();
  const auto fold_band = [=](int top, auto count) HWY_ATTR {
    for (int col = 0; col < out.cols(); ++col) {
      std::array<float, kRowsAtOnce> values;
      values.fill(first);
      const auto end = static_cast<int>(starts[col + 1]);
      for (auto place = static_cast<int>(starts[col]); place < end; ++place) {
        const auto listed = static_cast<int>(columns[place]);
        for (int i = 0; i < count; ++i) values[i] = add(values[i], top + i, col, listed);
      }
      for (int i = 0; i < count; ++i) results[(top + i) * stride + col] = finish(values[i]);
    }
  };
  threads.Split(out.rows(), kRowsAtOnce, lists.columns.cols(), [&](int top, int end) HWY_ATTR {
    for (; top + kRowsAtOnce <= end; top += kRowsAtOnce) {
      fold_band(top, std::integral_constant<int, kRowsAtOnce>());
    }
    for (; top < end; ++top) fold_band(top, std::integral_constant<int, 1>());
  });
}

inline auto ElementsOf(const CuSubMatrix& matrix) {
  return [data = RowData(matrix), stride = ptrdiff_t{matrix.stride()}](int row, int col)
             HWY_ATTR { return data[row * stride + col]; };
}

inline void Run(const op::PoolColumns& op, const Threads& threads) {
  const auto in = ElementsOf(op.in);
  const auto scaled = [scale = op.scale](float value) HWY_ATTR { return scale * value; };
  if (op.pooling == Pooling::kSum) {
    const auto add = [in](float sum, int row, int, int i) HWY_ATTR { return sum + in(row, i); };
    FoldLists(threads, op.out, op.lists, 0, add, scaled);
  } else if (op.pooling == Pooling::kNorm) {
    const auto add = [in](float sum, int row, int, int i)
                         HWY_ATTR { return sum + in(row, i) * in(row, i); };
    FoldLists(threads, op.out, op.lists, 0, add,
              [scaled](float sum) HWY_ATTR { return scaled(std::sqrt(sum)); });
  } else {
    const auto add = [in](float maximum, int row, int, int i) HWY_ATTR {
      return std::isnan(in(row, i)) ? in(row, i) : std::max(maximum, in(row, i));
    };
    FoldLists(threads, op.out, op.lists, op::kLeastMaximum, add, scaled);
  }
}

inline void Run(const op::PoolColumnsBackward& op, const Threads& threads) {
  const auto x = ElementsOf(op.x);
  const auto y = ElementsOf(op.y);
  const auto g = ElementsOf(op.y_deriv);
  if (op.pooling == Pooling::kNorm) {
    const auto add = [=](float sum, int row, int col, int j) HWY_ATTR {
      return y(row, j) == 0 ? sum : sum + g(row, j) * (x(row, col) / y(row, j));
    };
    FoldLists(threads, op.out, op.readers, 0, add, std::identity());
  } else {
    // A product, because a branch here could not be predicted.
    const auto add = [=](float sum, int row, int col, int j) HWY_ATTR {
      return sum + g(row, j) * static_cast<float>(x(row, col) == y(row, j));
    };
    FoldLists(threads, op.out, op.readers, 0, add, std::identity());
  }
}
