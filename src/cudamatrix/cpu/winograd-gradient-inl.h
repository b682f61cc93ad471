// The gradient of the taps: a scheme run backwards. For each product, the transformed derivatives
// of the results are multiplied by the transformed sources, and summed over all groups.
//
// A block of the narrower side is *resident* in the second-level cache for a batch of groups, while
// strips of the wider side *stream* by.

// With a round number of groups, the panels would compete for cache sets.
inline int GroupsPerBatch(const Scheme& scheme) {
  constexpr int kRowsOfAllProducts = 420;
  return kRowsOfAllProducts / std::max(scheme.products, 2) | 1;
}

inline constexpr int kMostStrip = 4 * kPanel;

inline void AddRows(const CuSubMatrix& out, const float* in, int stride) {
  const auto add = [](auto, auto a, auto b) HWY_ATTR { return hn::Add(a, b); };
  for (int row = 0; row < out.rows(); ++row, in += stride) {
    Map(RowData(out, row), out.cols(), add, RowData(out, row), in);
  }
}

// The sources of the groups, or their results.
struct Side {
  [[nodiscard]] const std::byte* Row(const Group& group, int i) const {
    return is_source ? group.sources[i] : group.results[i];
  }

  // Writes some columns of each product as panels with a row per group.
  void Pack(const Scheme& scheme, Arithmetic arithmetic, std::span<const Group> groups,
            int first_col, int count, float* panels) const {
    const ptrdiff_t step = ptrdiff_t{GroupsPerBatch(scheme)} * kPanel;
    IntoPanels into{.step = step, .output_step = step * CeilDivide(count, kPanel)};
    into.row = panels;
    Pieces pieces(type);
    WithScheme(scheme, [&](auto number) HWY_ATTR {
      for (const Group& group : groups) {
        into.Pad(scheme.products, count);
        is_source ? Transform<number, Stage::kSources>::Run(
                        pieces.Read<kSchemes[number].products>(group.sources, first_col, count),
                        count, into)
                  : Transform<number, Stage::kResultsBackward>::Run(
                        pieces.Read<kSchemes[number].results()>(group.results, first_col, count),
                        count, into);
        into.row += kPanel;
      }
    });
    for (int i = 0; i < scheme.products * CeilDivide(count, kPanel); ++i)
      Prepare(arithmetic, panels + i * step, Size(groups), kPanel);
  }

  bool is_source;
  ElementType type;
  int cols;
};

// One block of the resident side against one thread's part of the other.
class WinogradGradient {
 public:
  struct Range {
    Side side;
    int first;
    int count;
  };

  WinogradGradient(const Scheme& scheme, Arithmetic arithmetic, const Range& resident,
                   const Range& streamed)
      : scheme_(scheme),
        arithmetic_(arithmetic),
        resident_(resident),
        streamed_(streamed),
        batch_(GroupsPerBatch(scheme)),
        height_(RoundUp(resident.count, kPanel)),
        strip_cols_(BlockSize(streamed.count, kMostStrip, kPanel)),
        sums_size_(size_t{1} * scheme.products * height_ * RoundUp(streamed.count, kPanel)),
        memory_(sizeof(float) *
                (sums_size_ + size_t{1} * batch_ * scheme.products * (height_ + strip_cols_))),
        sums_(static_cast<float*>(memory_.data())),
        block_(sums_ + sums_size_),
        strip_(block_ + ptrdiff_t{batch_} * scheme.products * height_) {
    std::fill_n(sums_, sums_size_, 0.0F);
  }

  void Add(std::span<const Group> groups) {
    for (std::span<const Group> rest = groups; !rest.empty();) {
      const std::span<const Group> now = rest.first(std::min(batch_, Size(rest)));
      rest = rest.subspan(now.size());
      resident_.side.Pack(scheme_, arithmetic_, now, resident_.first, resident_.count, block_);
      for (int left = 0; left < streamed_.count; left += strip_cols_) {
        left + strip_cols_ < streamed_.count
            ? Prefetch(now, left + strip_cols_)
            : Prefetch(rest.first(std::min(batch_, Size(rest))), 0);
        streamed_.side.Pack(scheme_, arithmetic_, now, streamed_.first + left, StripCols(left),
                            strip_);
        WithArithmetic(arithmetic_, [&]<class In>(In) HWY_ATTR {
          for (int p = 0; p < scheme_.products; ++p)
            AddStrip<In>(StepsFor(arithmetic_, Size(now)), p, left);
        });
      }
    }
  }

  // `gradient` has the taps side by side.
  void AddTo(const CuSubMatrix& gradient) const {
    const int width = gradient.cols() / scheme_.taps;
    const int size = kPanel * height_;
    std::vector<float> taps(size_t{1} * size * scheme_.taps);
    std::vector<float> turned(size);
    for (int col = 0; col < streamed_.count; col += kPanel) {
      const int count = std::min(kPanel, streamed_.count - col);
      Rows sums{};
      for (int p = 0; p < scheme_.products; ++p) sums[p] = Sums(p, col);
      WithScheme(scheme_, [&](auto scheme) HWY_ATTR {
        Transform<scheme, Stage::kTapsBackward>::Run(sums, size, IntoRows{taps.data(), size});
      });
      for (int tap = 0; tap < scheme_.taps; ++tap) {
        const float* mixed = &taps[ptrdiff_t{tap} * size];
        const CuSubMatrix out = gradient.Cols(tap * width, width);
        if (resident_.side.is_source) {
          TransposeInto(turned.data(), height_, mixed, kPanel, height_, kPanel);
          AddRows(out.Rows(streamed_.first + col, count).Cols(resident_.first, resident_.count),
                  turned.data(), height_);
        } else {
          AddRows(out.Rows(resident_.first, resident_.count).Cols(streamed_.first + col, count),
                  mixed, kPanel);
        }
      }
    }
  }

 private:
  [[nodiscard]] int StripCols(int left) const {
    return std::min(strip_cols_, streamed_.count - left);
  }
  [[nodiscard]] float* Block(int product, int col) const {
    return block_ + (ptrdiff_t{product} * height_ + col) * batch_;
  }
  // A panel of the streamed side, with a row for each resident column.
  [[nodiscard]] float* Sums(int product, int col) const {
    return sums_ + product * (sums_size_ / scheme_.products) + ptrdiff_t{col} * height_;
  }

  void Prefetch(std::span<const Group> groups, int left) {
    prefetcher_.Clear();
    for (const Group& group : groups) {
      for (int i = 0; i < scheme_.products; ++i) {
        prefetcher_.Add(streamed_.side.Row(group, i), streamed_.side.type, streamed_.first + left,
                        StripCols(left));
        if (left == 0)
          prefetcher_.Add(resident_.side.Row(group, i), resident_.side.type, resident_.first,
                          resident_.count);
      }
    }
  }

  template <class In>
  void AddStrip(int steps, int product, int left) {
    constexpr WriteMode kAdd = WriteMode::kAccumulate;
    for (int col = 0; col < StripCols(left); col += kPanel) {
      const float* panel =
          strip_ + (ptrdiff_t{product} * RoundUp(StripCols(left), kPanel) + col) * batch_;
      for (int row = 0; row < resident_.count;) {
        float* sums = Sums(product, left + col) + ptrdiff_t{row} * kPanel;
        const float* block = Block(product, row / kPanel * kPanel) + row % kPanel;
        // Tall and short blocks must end together with the resident panel.
        const bool is_tall =
            NextHeight(kPanel - row % kPanel) == kTall && resident_.count - row > kShort;
        const auto multiply = is_tall ? MultiplyPanel<In, kTall, 2, 1, kPanel, kAdd>
                                      : MultiplyPanel<In, kShort, 2, 1, kPanel, kAdd>;
        multiply(sums, kPanel, block, panel, steps, prefetcher_);
        row += is_tall ? kTall : kShort;
      }
    }
  }

  const Scheme& scheme_;
  Arithmetic arithmetic_;
  Range resident_;
  Range streamed_;
  int batch_;
  int height_;
  int strip_cols_;
  size_t sums_size_;
  HostBuffer memory_;
  float* sums_;
  float* block_;
  float* strip_;
  Prefetcher prefetcher_;
};

// Threads split the streamed columns, so their number does not change the order of any sum.
inline void AddTapsGradient(const Groups& grouped, const CuSubMatrix& gradient,
                            Arithmetic arithmetic, const Threads& threads) {
  const Scheme& scheme = *grouped.scheme;
  Side resident{false, grouped.result_type, gradient.rows()};
  Side streamed{true, grouped.source_type, gradient.cols() / scheme.taps};
  if (streamed.cols < resident.cols) std::swap(resident, streamed);
  const int most_resident = kMostBlockFloats * 3 / 4 / (GroupsPerBatch(scheme) * scheme.products);
  const int block = BlockSize(resident.cols, most_resident, kPanel);
  const int most_streamed = kMostBlockFloats * 2 / block;  // Bounds the memory of the sums.
  const int64_t cost = int64_t{Size(grouped.groups)} * scheme.products * resident.cols / kLanes;
  threads.Split(streamed.cols, kPanel, cost, [&](int begin, int end) HWY_ATTR {
    const int width = BlockSize(end - begin, most_streamed, kPanel);
    for (int left = begin; left < end; left += width) {
      for (int top = 0; top < resident.cols; top += block) {
        WinogradGradient part(scheme, arithmetic,
                              {resident, top, std::min(block, resident.cols - top)},
                              {streamed, left, std::min(width, end - left)});
        part.Add(grouped.groups);
        part.AddTo(gradient);
      }
    }
  });
}
