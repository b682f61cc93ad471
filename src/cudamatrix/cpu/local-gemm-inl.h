// GEMMs on small matrices that a kernel has packed for itself.

// A matrix of floats at any two strides.
struct Strided {
  static Strided Of(const CuSubMatrix& matrix) { return {RowData(matrix), matrix.stride()}; }

  [[nodiscard]] float* Row(int row) const { return data + row * stride; }
  [[nodiscard]] Strided From(int row, int col) const {
    return {Row(row) + col * step, stride, step};
  }
  [[nodiscard]] Strided Transposed() const { return {data, step, stride}; }

  float* data;
  ptrdiff_t stride;
  ptrdiff_t step = 1;
};

// Rows of zeros, which begin at cache lines.
class LocalMatrix {
 public:
  LocalMatrix(int rows, int cols)
      : stride_(PaddedStride(cols)),
        memory_(std::make_unique<HostBuffer>(sizeof(float) * rows * stride_)) {
    std::fill_n(view().data, rows * stride_, 0.0F);
  }

  [[nodiscard]] Strided view() const { return {static_cast<float*>(memory_->data()), stride_}; }

 private:
  ptrdiff_t stride_;
  std::unique_ptr<HostBuffer> memory_;
};

struct GemmSize {
  int rows;
  int cols;
  int depth;
};

// out = start + left * right, with one row `start` for all; without it, out grows. Only `left` may
// have a step.
inline void MultiplyLocal(Strided out, const float* start, Strided left, Strided right,
                          GemmSize size) {
  const Segment all{0, 0, size.depth};
  Add(SegmentedGemm{out.data,
                    out.stride,
                    start,
                    left.data,
                    left.stride,
                    left.step,
                    right.data,
                    right.stride,
                    {&all, 1}},
      size.rows, size.cols);
}

inline void CopyRows(Strided out, Strided in, int rows, int cols, float scale = 1) {
  const auto scaled = [scale](auto d, auto x) HWY_ATTR { return hn::Mul(x, hn::Set(d, scale)); };
  for (int row = 0; row < rows; ++row) Map(out.Row(row), cols, scaled, in.Row(row));
}
