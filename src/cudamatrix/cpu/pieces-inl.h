// Where the transforms of the TDNN GEMMs read and write.

// A place for Transform::Run(): for each output, the same row of some panels, which lie `step`
// apart.
struct IntoPanels {
  // Zeros fill up the last panel.
  void Pad(int outputs, int cols) const {
    for (int out = 0; out < outputs && cols % kPanel != 0; ++out) {
      std::fill_n(row + out * output_step + cols / kPanel * step, kPanel, 0.0F);
    }
  }

  HWY_INLINE void operator()(auto d, int out, unsigned col, auto value) const {
    hn::StoreU(value, d, row + out * output_step + col / kPanel * step + col % kPanel);
  }

  float* row;
  ptrdiff_t step;
  ptrdiff_t output_step;
};

// Stands in for the rows that a group lacks. No piece of a row is longer.
inline constexpr std::array<float, kMostDepth> kZeros{};

// Pieces of a group's rows, as floats.
class Pieces {
 public:
  explicit Pieces(ElementType type) : is_bfloat16_(type == ElementType::kBfloat16) {}

  // Valid until the next call for the same `place` in the group.
  const float* Read(int place, const std::byte* row, int first_col, int cols) {
    if (row == nullptr) return kZeros.data();
    if (!is_bfloat16_) return reinterpret_cast<const float*>(row) + first_col;
    Widen(Own(place), row + sizeof(uint16_t) * first_col, 0, cols);
    return Own(place);
  }

  template <int kCount, class Byte>
  HWY_INLINE Rows Read(const std::array<Byte*, Scheme::kMost>& rows, int first_col, int cols) {
    Rows pieces{};
    for (int i = 0; i < kCount; ++i) pieces[i] = Read(i, rows[i], first_col, cols);
    return pieces;
  }

  float* Own(int place) { return floats_[place].data(); }

 private:
  bool is_bfloat16_;
  // The spare line keeps the rows out of each other's cache sets.
  alignas(sizeof(float) * kCacheLineFloats)
      std::array<std::array<float, kMostDepth + kCacheLineFloats>, Scheme::kMost> floats_;
};
