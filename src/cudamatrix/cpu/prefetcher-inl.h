// Pieces of rows that are needed soon. They are too short and too many for the hardware prefetcher,
// so the innermost loop asks for them, a cache line every few steps: in a burst they would stall
// it.
class Prefetcher {
 public:
  static constexpr int kStepsPerLine = kIsWide ? 4 : 2;
  static constexpr int kMostSteps = 1024;

  void Clear() {
    size_ = 0;
    next_ = 0;
  }

  HWY_INLINE void Add(const std::byte* row, ElementType type, int first_col, int cols) {
    constexpr int kLine = sizeof(float) * kCacheLineFloats;
    const auto size = static_cast<int>(SizeOf(type));
    const int count = CeilDivide(cols * size, kLine);
    if (row == nullptr || size_ + count > kMost) return;
    const hn::ScalableTag<uint64_t> d;
    constexpr int kAtOnce = hn::MaxLanes(d);
    auto lines = hn::Add(hn::Set(d, reinterpret_cast<uintptr_t>(row + ptrdiff_t{first_col} * size)),
                         hn::ShiftLeft<std::countr_zero(unsigned{kLine})>(hn::Iota(d, 0)));
    uint64_t* const out = &lines_[std::exchange(size_, size_ + count)];
    for (int i = 0; i < count; i += kAtOnce, lines = hn::Add(lines, hn::Set(d, kAtOnce * kLine)))
      hn::StoreU(lines, d, out + i);
  }

  // The lines for a loop of this many steps. Null when all have been asked for.
  const uint64_t* Take(int steps) {
    if (next_ >= size_) return nullptr;
    const int first = std::exchange(next_, next_ + steps / kStepsPerLine);
    if (next_ > size_) std::fill(&lines_[size_], &lines_[next_], lines_[first]);
    return &lines_[first];
  }

  static HWY_INLINE void AskFor(uint64_t line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(line), 0, kIsWide ? 3 : 2);
  }

  // Where the loops have too few `steps` in all, their caller asks for the rest between them.
  void DivideRest(int steps, int shares) {
    share_ = CeilDivide(std::max(size_ - steps / kStepsPerLine, 0), shares);
  }
  void AskForShare() {
    const int count = std::min(share_, size_ - next_);
    if (count <= 0) return;
    for (const uint64_t line : std::span(&lines_[std::exchange(next_, next_ + count)], count))
      AskFor(line);
  }

 private:
  static constexpr int kMost = 8192;

  // A loop may take more lines than are left.
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  std::unique_ptr<uint64_t[]> lines_ =
      std::make_unique_for_overwrite<uint64_t[]>(kMost + kMostSteps);
  int size_ = 0;
  int next_ = 0;
  int share_ = 0;
};
