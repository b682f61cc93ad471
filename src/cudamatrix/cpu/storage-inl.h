// Matrices of bf16. Kernels work on floats, so each piece of a row is converted on its way, within
// the first-level cache.

inline constexpr int kBfloat16Shift = 16;
inline constexpr uint32_t kUpperHalf = 0xffff0000;

// The bits of the nearest bf16, and in a tie of the even one, in the upper half of a word.
template <class Tag>
HWY_INLINE auto RoundedToBfloat16(Tag /*d*/, auto x) {
  constexpr uint32_t kBelowHalf = 0x7fff;
  constexpr uint32_t kNan = 0x7fc00000;
  const hn::RebindToUnsigned<Tag> d;
  const auto bits = hn::BitCast(d, x);
  const auto is_odd = hn::And(hn::ShiftRight<kBfloat16Shift>(bits), hn::Set(d, 1));
  const auto raised = hn::Add(hn::Add(bits, hn::Set(d, kBelowHalf)), is_odd);
  return hn::IfThenElse(hn::RebindMask(d, hn::Eq(x, x)), hn::And(raised, hn::Set(d, kUpperHalf)),
                        hn::Set(d, kNan));
}

// For a pass over all rows. It leaves memory alone while it computes on a row, so the processor's
// own prefetching falls behind.
HWY_INLINE void PrefetchAhead(const void* row, int begin, int end) {
  constexpr int kAhead = 2048;
  for (int col = begin; col < end; col += 2 * kCacheLineFloats)
    __builtin_prefetch(static_cast<const uint16_t*>(row) + col + kAhead);
}

// The columns from `begin` to `end`, of both.
inline void Widen(float* out, const void* in, int begin, int end) {
  ForEachVector(begin, end, [=]<class Tag>(Tag d, int col) HWY_ATTR {
    const auto halves =
        hn::LoadU(hn::Rebind<uint16_t, Tag>(), static_cast<const uint16_t*>(in) + col);
    const auto words = hn::PromoteTo(hn::RebindToUnsigned<Tag>(), halves);
    hn::StoreU(hn::BitCast(d, hn::ShiftLeft<kBfloat16Shift>(words)), d, out + col);
  });
}

inline void Narrow(void* out, const float* in, int begin, int end) {
  ForEachVector(begin, end, [=]<class Tag>(Tag d, int col) HWY_ATTR {
    const hn::Rebind<uint16_t, Tag> halves;
    const auto words = hn::ShiftRight<kBfloat16Shift>(RoundedToBfloat16(d, hn::LoadU(d, in + col)));
    hn::StoreU(hn::DemoteTo(halves, hn::BitCast(hn::RebindToSigned<Tag>(), words)), halves,
               static_cast<uint16_t*>(out) + col);
  });
}

// The columns from `begin` to `end` of a matrix of either type, one row at a time. Pointers are to
// the row's first column.
class FloatRows {
 public:
  FloatRows(const CuSubMatrix& matrix, int begin, int end)
      : data_(static_cast<std::byte*>(RowAddress(matrix))),
        pitch_(static_cast<ptrdiff_t>(SizeOf(matrix.type())) * matrix.stride()),
        begin_(begin),
        end_(end) {
    if (matrix.IsBfloat16()) floats_.emplace(sizeof(float) * matrix.cols());
  }

  const float* Read(int row) const {
    if (!floats_) return ToWrite(row);
    PrefetchAhead(data_ + row * pitch_, begin_, end_);
    Widen(ToWrite(row), data_ + row * pitch_, begin_, end_);
    return ToWrite(row);
  }

  // What is written there counts once Finish() is called.
  [[nodiscard]] float* ToWrite(int row) const {
    return static_cast<float*>(floats_ ? floats_->data() : data_ + row * pitch_);
  }
  void Finish(int row) const {
    if (!floats_) return;
    PrefetchAhead(data_ + row * pitch_, begin_, end_);
    Narrow(data_ + row * pitch_, ToWrite(row), begin_, end_);
  }

 private:
  std::byte* data_;
  ptrdiff_t pitch_;
  int begin_;
  int end_;
  std::optional<HostBuffer> floats_;
};
