// The gradient of the taps: a scheme run backwards. For each product, the transformed derivatives
// of the results are multiplied by the transformed sources, and summed over all groups.
//
// A block of the narrower side is *resident* in the second-level cache for a batch of groups, while
// strips of the wider side *stream* by.

inline constexpr int kBatch = 96;  // Groups.
inline constexpr int kMostResident = 128;
inline constexpr int kMostStrip = 96;

// The sources of the groups, or their results.
struct Factor {
  [[nodiscard]] const float* Row(const Group& group, int i) const {
    return is_source ? group.sources[i] : group.results[i];
  }

  // Writes one product's columns as panels with a row per group.
  void Pack(const Scheme& scheme, std::span<const Group> groups, int product, int first_col,
            int count, float* panels) const {
    for (const Group& group : groups) {
      Mixture mixture;
      for (int i = 0; i < Scheme::kMost; ++i) {
        mixture.Add(is_source ? scheme.from_sources[product][i] : scheme.to_results[i][product],
                    Row(group, i), first_col);
      }
      mixture.IntoPanels(panels, ptrdiff_t{kBatch} * kPanel, count);
      panels += kPanel;
    }
  }

  bool is_source;
  int cols;
};

// One block of the resident side against one thread's share of the other.
class Correlator {
 public:
  struct Range {
    Factor factor;
    int first;
    int count;
  };

  Correlator(const Scheme& scheme, const Range& resident, const Range& streamed)
      : scheme_(scheme),
        resident_(resident),
        streamed_(streamed),
        height_(RoundUp(resident.count, kPanel)),
        strip_cols_(BlockSize(streamed.count, kMostStrip, kPanel)),
        sums_size_(size_t{1} * scheme.products * height_ * RoundUp(streamed.count, kPanel)),
        memory_(sizeof(float) *
                (sums_size_ + size_t{kBatch} * (scheme.products * height_ + strip_cols_))),
        sums_(static_cast<float*>(memory_.data())),
        block_(sums_ + sums_size_),
        strip_(block_ + ptrdiff_t{kBatch} * scheme.products * height_) {
    std::fill_n(sums_, sums_size_, 0.0F);
  }

  void Add(std::span<const Group> groups) {
    for (std::span<const Group> rest = groups; !rest.empty();) {
      const std::span<const Group> now = rest.first(std::min(kBatch, Size(rest)));
      rest = rest.subspan(now.size());
      for (int p = 0; p < scheme_.products; ++p) {
        resident_.factor.Pack(scheme_, now, p, resident_.first, resident_.count, Block(p, 0));
      }
      for (int left = 0; left < streamed_.count; left += strip_cols_) {
        left + strip_cols_ < streamed_.count ? Foresee(now, left + strip_cols_)
                                             : Foresee(rest.first(std::min(kBatch, Size(rest))), 0);
        for (int p = 0; p < scheme_.products; ++p) AddStrip(now, p, left);
      }
    }
  }

  // `gradient` has the taps side by side.
  void AddTo(const CuSubMatrix& gradient) const {
    const int width = gradient.cols() / scheme_.taps;
    std::vector<float> mixed(size_t{kPanel} * height_);
    std::vector<float> turned(mixed.size());
    for (int col = 0; col < streamed_.count; col += kPanel) {
      const int count = std::min(kPanel, streamed_.count - col);
      for (int tap = 0; tap < scheme_.taps; ++tap) {
        Mixture mixture;
        for (int p = 0; p < scheme_.products; ++p)
          mixture.Add(scheme_.from_taps[p][tap], Sums(p, col));
        mixture.Into(mixed.data(), Size(mixed));
        const CuSubMatrix out = gradient.Cols(tap * width, width);
        if (resident_.factor.is_source) {
          TransposeInto(turned.data(), height_, mixed.data(), kPanel, height_, kPanel);
          AddRows(out.Rows(streamed_.first + col, count).Cols(resident_.first, resident_.count),
                  turned.data(), height_);
        } else {
          AddRows(out.Rows(resident_.first, resident_.count).Cols(streamed_.first + col, count),
                  mixed.data(), kPanel);
        }
      }
    }
  }

 private:
  static void AddRows(const CuSubMatrix& out, const float* in, int stride) {
    const auto add = [](auto, auto a, auto b) HWY_ATTR { return hn::Add(a, b); };
    for (int row = 0; row < out.rows(); ++row, in += stride) {
      Map(RowData(out, row), out.cols(), add, RowData(out, row), in);
    }
  }

  [[nodiscard]] int StripCols(int left) const {
    return std::min(strip_cols_, streamed_.count - left);
  }
  [[nodiscard]] float* Block(int product, int col) const {
    return block_ + (ptrdiff_t{product} * height_ + col) * kBatch;
  }
  // A panel of the streamed side, with a row for each resident column.
  [[nodiscard]] float* Sums(int product, int col) const {
    return sums_ + product * (sums_size_ / scheme_.products) + ptrdiff_t{col} * height_;
  }

  void Foresee(std::span<const Group> groups, int left) {
    prefetcher_.Clear();
    for (const Group& group : groups) {
      for (int i = 0; i < Scheme::kMost; ++i) {
        prefetcher_.Add(streamed_.factor.Row(group, i), streamed_.first + left, StripCols(left));
        if (left == 0)
          prefetcher_.Add(resident_.factor.Row(group, i), resident_.first, resident_.count);
      }
    }
    prefetcher_.Spread(scheme_.products * (strip_cols_ / kPanel) *
                       CeilDivide(resident_.count, kTall));
  }

  void AddStrip(std::span<const Group> groups, int product, int left) {
    constexpr WriteMode kAdd = WriteMode::kAccumulate;
    constexpr int kShort = 4;
    streamed_.factor.Pack(scheme_, groups, product, streamed_.first + left, StripCols(left),
                          strip_);
    for (int col = 0; col < StripCols(left); col += kPanel) {
      const float* panel = strip_ + ptrdiff_t{col} * kBatch;
      for (int row = 0; row < resident_.count;) {
        float* sums = Sums(product, left + col) + ptrdiff_t{row} * kPanel;
        const float* block = Block(product, row / kPanel * kPanel) + row % kPanel;
        // Tall and short blocks must end together with the resident panel.
        const int room = kPanel - row % kPanel;
        const bool is_tall = room >= kTall && room != 2 * kShort && resident_.count - row > kShort;
        prefetcher_.Step();
        is_tall ? MultiplyPanel<kTall, 1, kPanel, kAdd>(sums, kPanel, block, panel, Size(groups))
                : MultiplyPanel<kShort, 1, kPanel, kAdd>(sums, kPanel, block, panel, Size(groups));
        row += is_tall ? kTall : kShort;
      }
    }
  }

  const Scheme& scheme_;
  Range resident_;
  Range streamed_;
  int height_;
  int strip_cols_;
  size_t sums_size_;
  HostBuffer memory_;
  float* sums_;
  float* block_;
  float* strip_;
  Prefetcher prefetcher_;
};

// Threads share out the streamed columns, so their number does not change the order of any sum.
inline void AddTapsGradient(const Groups& grouped, const CuSubMatrix& gradient,
                            const Threads& threads) {
  constexpr int kMostStreamed = 1024;  // Bounds the memory of the sums.
  const Scheme& scheme = *grouped.scheme;
  Factor resident{false, gradient.rows()};
  Factor streamed{true, gradient.cols() / scheme.taps};
  if (streamed.cols < resident.cols) std::swap(resident, streamed);
  const int block = BlockSize(resident.cols, kMostResident, kPanel);
  const int64_t cost = int64_t{Size(grouped.groups)} * scheme.products * resident.cols / kLanes;
  threads.Split(streamed.cols, kPanel, cost, [&](int begin, int end) HWY_ATTR {
    const int share = BlockSize(end - begin, kMostStreamed, kPanel);
    for (int left = begin; left < end; left += share) {
      for (int top = 0; top < resident.cols; top += block) {
        Correlator correlator(scheme, {resident, top, std::min(block, resident.cols - top)},
                              {streamed, left, std::min(share, end - left)});
        correlator.Add(grouped.groups);
        correlator.AddTo(gradient);
      }
    }
  });
}
