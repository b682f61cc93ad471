// Small matrices that a kernel has packed for itself, and GEMMs on them.

// A matrix of floats at any two strides.
struct Strided {
  static Strided Of(const CuSubMatrix& matrix) { return {RowData(matrix), matrix.stride()}; }

  [[nodiscard]] float* Row(int row) const { return data + row * stride; }
  [[nodiscard]] Strided From(int row, int col = 0) const {
    return {Row(row) + col * step, stride, step};
  }
  [[nodiscard]] Strided Transposed() const { return {data, step, stride}; }

  float* data;
  ptrdiff_t stride;
  ptrdiff_t step = 1;
};

// Matrices of one shape, whose rows begin at cache lines. They are not initialised.
class MatrixStack {
 public:
  MatrixStack(int count, int rows, int cols)
      : stride_(PaddedStride(cols)),
        step_(rows * stride_),
        memory_(std::make_unique<HostBuffer>(sizeof(float) * count * step_)) {}

  Strided operator[](int i) const {
    return {static_cast<float*>(memory_->data()) + i * step_, stride_};
  }
  [[nodiscard]] ptrdiff_t step() const { return step_; }

 private:
  ptrdiff_t stride_;
  ptrdiff_t step_;
  std::unique_ptr<HostBuffer> memory_;
};

// One such matrix, of zeros.
class LocalMatrix {
 public:
  LocalMatrix(int rows, int cols) : stack_(1, rows, cols) {
    std::fill_n(view().data, stack_.step(), 0.0F);
  }

  [[nodiscard]] Strided view() const { return stack_[0]; }

 private:
  MatrixStack stack_;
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
