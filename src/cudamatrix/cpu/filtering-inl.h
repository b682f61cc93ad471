// Rows times weights. A block of the weights stays in the second-level cache while all groups pass
// by, six at a time, and their sources and results are transformed within the first.

inline constexpr int kMostDepth = 768;             // Of a block, over all products.
inline constexpr int kMostBlockFloats = 768 * 96;  // 288 KB.
inline constexpr int kMostWidth = 512;

// The taps of a set, as matrices that rows are multiplied by.
struct Taps {
  [[nodiscard]] int depth() const { return is_transposed ? width : weights.rows(); }
  [[nodiscard]] int cols() const { return is_transposed ? weights.rows() : width; }

  CuSubMatrix weights;  // The taps lie side by side.
  int width;
  bool is_transposed;
};

// The taps, transformed and cut into blocks of depth and then into panels.
class PackedTaps {
 public:
  PackedTaps(const Taps& taps, const Scheme& scheme, const Threads& threads)
      : depth(taps.depth()),
        cols(taps.cols()),
        block_depth(BlockSize(depth, kMostDepth / scheme.products, 1)),
        block_cols(BlockSize(
            cols, std::min(kMostBlockFloats / (block_depth * scheme.products), kMostWidth),
            kPanel)),
        scheme_(scheme),
        panels_(CeilDivide(cols, kPanel)) {
    const size_t size = size_t{kPanel} * panels_ * scheme.products * depth;
    values_ = HostBuffer::DerivedFrom(
        taps.weights, {kPanel, scheme.taps, scheme.results, taps.is_transposed ? 1 : 0},
        sizeof(float) * size, [&](void* memory) HWY_ATTR {
          data_ = static_cast<float*>(memory);
          threads.Split(cols, kPanel, int64_t{depth} * scheme.products,
                        [&](int begin, int end) HWY_ATTR {
                          for (int top = 0; top < depth; top += block_depth) {
                            taps.is_transposed ? PackTransposed(taps, top, begin, end)
                                               : Pack(taps, top, begin, end);
                          }
                        });
        });
    data_ = static_cast<float*>(values_->data());
  }

  [[nodiscard]] int DepthAt(int top) const { return std::min(block_depth, depth - top); }
  [[nodiscard]] float* Panel(int top, int product, int col) const {
    return data_ + (ptrdiff_t{top} * scheme_.products * panels_ +
                    (ptrdiff_t{product} * panels_ + col / kPanel) * DepthAt(top)) *
                       kPanel;
  }

  const int depth;
  const int cols;
  const int block_depth;
  const int block_cols;

 private:
  [[nodiscard]] Mixture Mix(const Taps& taps, int product, int row, int col) const {
    Mixture mixture;
    for (int tap = 0; tap < scheme_.taps; ++tap) {
      mixture.Add(scheme_.from_taps[product][tap], RowData(taps.weights, row),
                  tap * taps.width + col);
    }
    return mixture;
  }

  void Pack(const Taps& taps, int top, int begin, int end) const {
    for (ptrdiff_t k = 0; k < DepthAt(top); ++k) {
      for (int p = 0; p < scheme_.products; ++p) {
        Mix(taps, p, top + static_cast<int>(k), begin)
            .IntoPanels(Panel(top, p, begin) + k * kPanel, ptrdiff_t{DepthAt(top)} * kPanel,
                        end - begin);
      }
    }
  }

  void PackTransposed(const Taps& taps, int top, int begin, int end) const {
    const int height = DepthAt(top);
    std::vector<float> rows(size_t{kPanel} * height);
    for (int col = begin; col < end; col += kPanel) {
      for (int p = 0; p < scheme_.products; ++p) {
        for (int i = 0; i < kPanel; ++i) {
          (col + i < end ? Mix(taps, p, col + i, top) : Mixture())
              .Into(&rows[size_t{1} * i * height], height);
        }
        TransposeInto(Panel(top, p, col), kPanel, rows.data(), height, kPanel, height);
      }
    }
  }

  const Scheme& scheme_;
  int panels_;
  std::shared_ptr<HostBuffer> values_;
  float* data_ = nullptr;
};

// What becomes of the results besides.
struct Epilogue {
  const float* bias = nullptr;  // Of those that do not accumulate.
  bool rectifies = false;
};

// One thread's share of the groups.
class Filter {
 public:
  Filter(const Scheme& scheme, const PackedTaps& taps, const Epilogue& epilogue)
      : scheme_(scheme),
        taps_(taps),
        epilogue_(epilogue),
        memory_(sizeof(float) * kTall * (kSourceStride + scheme.products * taps.block_cols)),
        sources_(static_cast<float*>(memory_.data())),
        products_(sources_ + ptrdiff_t{kTall} * kSourceStride) {}

  void Run(std::span<const Group> groups) {
    for (top_ = 0; top_ < taps_.depth; top_ += taps_.block_depth) {
      for (left_ = 0; left_ < taps_.cols; left_ += taps_.block_cols) {
        depth_ = taps_.DepthAt(top_);
        cols_ = std::min(taps_.block_cols, taps_.cols - left_);
        for (std::span<const Group> rest = groups; !rest.empty();) {
          const std::span<const Group> now = rest.first(std::min(kTall, Size(rest)));
          rest = rest.subspan(now.size());
          Foresee(now, rest.first(std::min(kTall, Size(rest))));
          for (int p = 0; p < scheme_.products; ++p) Multiply(now, p);
          for (int g = 0; g < Size(now); ++g) Finish(now[g], g);
        }
      }
    }
  }

 private:
  static constexpr int kSourceStride = kMostDepth + kCacheLine;

  void Foresee(std::span<const Group> now, std::span<const Group> next) {
    prefetcher_.Clear();
    for (const Group& group : now) {
      for (const float* row : group.results) prefetcher_.Add(row, left_, cols_);
    }
    for (const Group& group : next) {
      for (const float* row : group.sources) prefetcher_.Add(row, top_, depth_);
    }
    prefetcher_.Spread(scheme_.products * CeilDivide(cols_, kPanel));
  }

  [[nodiscard]] float* Product(int product, int group) const {
    return products_ + (ptrdiff_t{product} * kTall + group) * taps_.block_cols;
  }

  void Multiply(std::span<const Group> groups, int product) {
    for (int g = 0; g < kTall; ++g) {
      Mixture mixture;
      for (int s = 0; g < Size(groups) && s < scheme_.sources(); ++s) {
        mixture.Add(scheme_.from_sources[product][s], groups[g].sources[s], top_);
      }
      mixture.Into(sources_ + ptrdiff_t{g} * kSourceStride, depth_);
    }
    const float* panel = taps_.Panel(top_, product, left_);
    for (int col = 0; col < cols_; col += kPanel, panel += ptrdiff_t{depth_} * kPanel) {
      prefetcher_.Step();
      MultiplyPanel<kTall, kSourceStride, 1, WriteMode::kOverwrite>(
          Product(product, 0) + col, taps_.block_cols, sources_, panel, depth_);
    }
  }

  void Finish(const Group& group, int number) const {
    const bool rectifies = epilogue_.rectifies && top_ + depth_ == taps_.depth;
    for (int r = 0; r < scheme_.results; ++r) {
      float* row = group.results[r];
      if (row == nullptr) continue;
      Mixture mixture;
      for (int p = 0; p < scheme_.products; ++p)
        mixture.Add(scheme_.to_results[r][p], Product(p, number));
      mixture.Add(1, top_ > 0 || group.accumulates[r] ? row : epilogue_.bias, left_);
      rectifies ? mixture.RectifiedInto(row + left_, cols_) : mixture.Into(row + left_, cols_);
    }
  }

  const Scheme& scheme_;
  const PackedTaps& taps_;
  Epilogue epilogue_;
  HostBuffer memory_;
  float* sources_;
  float* products_;
  Prefetcher prefetcher_;
  // The block at work.
  int top_ = 0;
  int left_ = 0;
  int depth_ = 0;
  int cols_ = 0;
};

inline void ApplyTaps(const Groups& grouped, const Taps& taps, const Epilogue& epilogue,
                      const Threads& threads) {
  const PackedTaps packed(taps, *grouped.scheme, threads);
  const int64_t cost = int64_t{packed.depth} * packed.cols * grouped.scheme->products / kLanes;
  threads.Split(Size(grouped.groups), kTall, cost, [&](int begin, int end) HWY_ATTR {
    Filter(*grouped.scheme, packed, epilogue)
        .Run(std::span(grouped.groups).subspan(begin, end - begin));
  });
}
