// Rows times weights. A block of the weights stays in the second-level cache while all groups pass
// by, a few at a time, and their sources and results are transformed within the first.

inline constexpr int kMostWidth = kIsWide ? kMostDepth : 512;

// The taps of a set, as matrices that rows are multiplied by.
struct Taps {
  [[nodiscard]] int depth() const { return is_transposed ? width : weights.rows(); }
  [[nodiscard]] int cols() const { return is_transposed ? weights.rows() : width; }

  CuSubMatrix weights;  // The taps lie side by side.
  int width;
  bool is_transposed;
  Arithmetic arithmetic;
};

// The taps, transformed and cut into blocks of depth and then into panels.
class PackedTaps {
 public:
  PackedTaps(const Taps& taps, const Scheme& scheme, HostBuffer::Keep keep, const Threads& threads)
      : arithmetic(taps.arithmetic),
        depth(taps.depth()),
        cols(taps.cols()),
        block_depth(BlockSize(depth, kMostDepth / scheme.products, 1)),
        block_cols(BlockSize(
            cols, std::min(kMostBlockFloats / (block_depth * scheme.products), kMostWidth),
            kPanel)),
        scheme_(scheme),
        panels_(CeilDivide(cols, kPanel)) {
    const size_t size = size_t{kPanel} * panels_ * scheme.products * depth;
    values_ = HostBuffer::DerivedFrom(
        taps.weights,
        {kPanel, static_cast<int>(&scheme - kSchemes.data()), static_cast<int>(arithmetic),
         taps.is_transposed ? 1 : 0},
        sizeof(float) * size,
        [&](void* memory) HWY_ATTR {
          data_ = static_cast<float*>(memory);
          threads.Split(cols, kPanel, int64_t{depth} * scheme.products,
                        [&](int begin, int end) HWY_ATTR {
                          for (int top = 0; top < depth; top += block_depth) {
                            taps.is_transposed ? PackTransposed(taps, top, begin, end)
                                               : Pack(taps, top, begin, end);
                            PreparePanels(top, begin, end);
                          }
                        });
        },
        keep);
    data_ = static_cast<float*>(values_->data());
  }

  [[nodiscard]] int DepthAt(int top) const { return std::min(block_depth, depth - top); }
  [[nodiscard]] float* Panel(int top, int product, int col) const {
    return data_ + (ptrdiff_t{top} * scheme_.products * panels_ +
                    (ptrdiff_t{product} * panels_ + col / kPanel) * DepthAt(top)) *
                       kPanel;
  }

  const Arithmetic arithmetic;
  const int depth;
  const int cols;
  const int block_depth;
  const int block_cols;

 private:
  template <class Put>
  void TransformRow(const Taps& taps, int row, int first_col, int count, const Put& put) const {
    Rows rows{};
    for (int tap = 0; tap < scheme_.taps; ++tap)
      rows[tap] = RowData(taps.weights, row) + ptrdiff_t{tap} * taps.width + first_col;
    WithScheme(scheme_, [&](auto scheme)
                            HWY_ATTR { Transform<scheme, Stage::kTaps>::Run(rows, count, put); });
  }

  void PreparePanels(int top, int begin, int end) const {
    for (int p = 0; p < scheme_.products; ++p) {
      for (int col = begin; col < end; col += kPanel)
        Prepare(arithmetic, Panel(top, p, col), DepthAt(top), kPanel);
    }
  }

  void Pack(const Taps& taps, int top, int begin, int end) const {
    const ptrdiff_t step = ptrdiff_t{DepthAt(top)} * kPanel;
    for (int k = 0; k < DepthAt(top); ++k) {
      const IntoPanels panels{Panel(top, 0, begin) + ptrdiff_t{k} * kPanel, step, step * panels_};
      panels.Pad(scheme_.products, end - begin);
      TransformRow(taps, top + k, begin, end - begin, panels);
    }
  }

  void PackTransposed(const Taps& taps, int top, int begin, int end) const {
    const int height = DepthAt(top);
    const ptrdiff_t size = ptrdiff_t{kPanel} * height;
    std::vector<float> rows(size * scheme_.products);
    for (int col = begin; col < end; col += kPanel) {
      if (end - col < kPanel) std::fill(rows.begin(), rows.end(), 0.0F);
      for (int i = 0; i < std::min(kPanel, end - col); ++i) {
        TransformRow(taps, col + i, top, height, IntoRows{&rows[ptrdiff_t{i} * height], size});
      }
      for (int p = 0; p < scheme_.products; ++p) {
        TransposeInto(Panel(top, p, col), kPanel, &rows[p * size], height, kPanel, height);
      }
    }
  }

  const Scheme& scheme_;
  int panels_;
  std::shared_ptr<HostBuffer> values_;
  float* data_ = nullptr;
};

// What is fused into the GEMM.
struct Epilogue {
  static constexpr float kNoFloor = -std::numeric_limits<float>::infinity();

  // Results below it become 0.
  [[nodiscard]] float Floor() const { return applies_relu ? 0 : kNoFloor; }
  [[nodiscard]] float& SquaresOf(const std::byte* result) const {
    const auto pitch = static_cast<ptrdiff_t>(SizeOf(results.type())) * results.stride();
    const ptrdiff_t row = (result - static_cast<std::byte*>(RowAddress(results))) / pitch;
    return *RowData(squares, static_cast<int>(row));
  }

  const float* bias = nullptr;  // Of those that do not accumulate.
  bool applies_relu = false;
  // The optional column `squares` has a row for each of `results`, which grows by the squared
  // lengths of its sources.
  CuSubMatrix results, squares;
};

// One thread's part of the groups, a *strip* of a few at a time. The transforms wait for the
// caches, and the products do not. So between the panels of one strip, the next is loaded and the
// last is finished, group by group, and the processor overlaps the two kinds of work.
class WinogradGemm {
 public:
  WinogradGemm(const Groups& grouped, const PackedTaps& taps, const Epilogue& epilogue)
      : source_pieces_(grouped.source_type),
        result_pieces_(grouped.result_type),
        source_type_(grouped.source_type),
        result_type_(grouped.result_type),
        scheme_(*grouped.scheme),
        taps_(taps),
        epilogue_(epilogue),
        product_stride_(PaddedStride(taps.block_cols)),
        strip_size_(ptrdiff_t{kTall} * (kSourceStride + scheme_.products * product_stride_)),
        memory_(sizeof(float) * 2 * strip_size_) {
    WithScheme(scheme_, [&](auto scheme) HWY_ATTR {
      load_ = &WinogradGemm::Load<scheme>;
      finish_ = &WinogradGemm::Finish<scheme>;
    });
  }

  void Run(std::span<const Group> groups) {
    first_group_ = groups.data();
    if (result_type_ == ElementType::kBfloat16 && taps_.depth > taps_.block_depth)
      partial_sums_.emplace(sizeof(float) * groups.size() * scheme_.results() *
                            PaddedStride(taps_.cols));
    for (top_ = 0; top_ < taps_.depth; top_ += taps_.block_depth) {
      for (left_ = 0; left_ < taps_.cols; left_ += taps_.block_cols) {
        depth_ = taps_.DepthAt(top_);
        cols_ = std::min(taps_.block_cols, taps_.cols - left_);
        RunBlock(groups);
      }
    }
  }

 private:
  static constexpr int kSourceStride = kMostDepth + kCacheLineFloats;

  struct Strip {
    [[nodiscard]] int size() const { return Size(groups); }
    // The rows that are multiplied.
    [[nodiscard]] int height() const {
      return groups.empty() ? 0 : size() > kShort ? kTall : kShort;
    }

    std::span<const Group> groups;
    float* memory = nullptr;  // Two strips take turns in it.
  };

  void RunBlock(std::span<const Group> rest) {
    int count = 0;
    const auto take = [&]() -> Strip {
      const std::span<const Group> groups =
          rest.first(std::min(NextHeight(Size(rest)), Size(rest)));
      rest = rest.subspan(groups.size());
      return {groups, static_cast<float*>(memory_.data()) + count++ % 2 * strip_size_};
    };
    Strip last;
    Strip now = take();
    for (int g = 0; g < now.height(); ++g) (this->*load_)(now, g);
    while (!now.groups.empty()) {
      const Strip next = take();
      Prefetch(now.groups, rest.first(std::min(kTall, Size(rest))));
      WithArithmetic(taps_.arithmetic, [&]<class In>(In) HWY_ATTR {
        now.height() == kTall ? Multiply<In, kTall>(last, now, next)
                              : Multiply<In, kShort>(last, now, next);
      });
      last = std::exchange(now, next);
    }
    for (int g = 0; g < last.size(); ++g) (this->*finish_)(last, g);
  }

  void Prefetch(std::span<const Group> writers, std::span<const Group> readers) {
    prefetcher_.Clear();
    for (const Group& group : writers) {
      for (int i = 0; i < scheme_.results(); ++i) {
        if (partial_sums_)
          prefetcher_.Add(reinterpret_cast<std::byte*>(PartialSum(group, i)), ElementType::kFloat32,
                          0, cols_);
        if (!partial_sums_ || IsLastBlock())
          prefetcher_.Add(group.results[i], result_type_, left_, cols_);
      }
    }
    for (const Group& group : readers) {
      for (int i = 0; i < scheme_.products; ++i)
        prefetcher_.Add(group.sources[i], source_type_, top_, depth_);
    }
  }

  // A group's transformed sources lie side by side in one row.
  [[nodiscard]] float* Source(const Strip& strip, int product, ptrdiff_t group) const {
    return strip.memory + group * kSourceStride + ptrdiff_t{product} * RoundUp(depth_, kLanes);
  }
  [[nodiscard]] float* Product(const Strip& strip, ptrdiff_t product, int group) const {
    return strip.memory + ptrdiff_t{kTall} * kSourceStride +
           (product * kTall + group) * product_stride_;
  }

  template <int kScheme>
  void Load(const Strip& strip, int g) {
    static constexpr Group kAbsent;
    constexpr int kProducts = kSchemes[kScheme].products;
    const Group& group = g < strip.size() ? strip.groups[g] : kAbsent;
    const Rows sources = source_pieces_.Read<kProducts>(group.sources, top_, depth_);
    Transform<kScheme, Stage::kSources>::Run(
        sources, depth_, IntoRows{Source(strip, 0, g), RoundUp(depth_, kLanes)});
    if (left_ == 0 && !epilogue_.squares.empty()) AddSquares<kScheme>(group, sources);
    for (int p = 0; taps_.arithmetic != Arithmetic::kFloat && p < kProducts; ++p)
      Prepare(taps_.arithmetic, Source(strip, p, g), depth_, 1);
  }

  template <int kScheme>
  void AddSquares(const Group& group, const Rows& sources) const {
    constexpr const Scheme& kOf = kSchemes[kScheme];
    std::array<float, kOf.products> squares;
    for (int i = 0; i < kOf.products; ++i) squares[i] = Dot(sources[i], sources[i], depth_);
    for (int r = 0; r < kOf.results() && group.results[r] != nullptr; ++r) {
      epilogue_.SquaresOf(group.results[r]) +=
          std::accumulate(&squares[r], &squares[r] + kOf.taps, 0.0F);
    }
  }

  template <class In, int kRows>
  HWY_NOINLINE void Multiply(const Strip& last, const Strip& now, const Strip& next) {
    constexpr WriteMode kSet = WriteMode::kOverwrite;
    const int steps = StepsFor(taps_.arithmetic, depth_);
    const int panels = scheme_.products * CeilDivide(cols_, kPanel);
    prefetcher_.DivideRest(panels * steps, panels);
    int done = 0;
    int transformed = 0;  // Loads and finishes alternate.
    for (int p = 0; p < scheme_.products; ++p) {
      const float* panel = taps_.Panel(top_, p, left_);
      for (int col = 0; col < cols_; col += kPanel, panel += ptrdiff_t{depth_} * kPanel) {
        const auto multiply = cols_ - col > kLanes
                                  ? MultiplyPanel<In, kRows, 2, kSourceStride, 1, kSet>
                                  : MultiplyPanel<In, kRows, 1, kSourceStride, 1, kSet>;
        multiply(Product(now, p, 0) + col, product_stride_, Source(now, p, 0), panel, steps,
                 prefetcher_);
        prefetcher_.AskForShare();
        for (++done; transformed * panels < 2 * kTall * done; ++transformed) {
          const int g = transformed / 2;
          if (transformed % 2 == 0 && g < next.height()) (this->*load_)(next, g);
          if (transformed % 2 == 1 && g < last.size()) (this->*finish_)(last, g);
        }
      }
    }
  }

  [[nodiscard]] bool IsLastBlock() const { return top_ + depth_ == taps_.depth; }

  [[nodiscard]] float* PartialSum(const Group& group, int i) const {
    return static_cast<float*>(partial_sums_->data()) +
           ((&group - first_group_) * scheme_.results() + i) * PaddedStride(taps_.cols) + left_;
  }

  // Where a result's block is summed.
  float* PlaceOf(const Group& group, int i) {
    if (group.results[i] == nullptr) return result_pieces_.Own(i);
    if (result_type_ == ElementType::kFloat32)
      return reinterpret_cast<float*>(group.results[i]) + left_;
    return partial_sums_ ? PartialSum(group, i) : result_pieces_.Own(i);
  }

  template <int kScheme>
  void Finish(const Strip& strip, int g) {
    constexpr const Scheme& kOf = kSchemes[kScheme];
    const float floor = IsLastBlock() ? epilogue_.Floor() : Epilogue::kNoFloor;
    const float* start = epilogue_.bias != nullptr ? epilogue_.bias + left_ : kZeros.data();
    const Group& group = strip.groups[g];
    Rows products{};
    for (int p = 0; p < kOf.products; ++p) products[p] = Product(strip, p, g);
    std::array<float*, kOf.results()> results{};
    std::array<const float*, kOf.results()> addends{};
    for (int i = 0; i < kOf.results(); ++i) {
      results[i] = PlaceOf(group, i);
      addends[i] = group.results[i] == nullptr ? start
                   : top_ > 0                  ? results[i]
                   : group.accumulates[i] ? result_pieces_.Read(i, group.results[i], left_, cols_)
                                          : start;
    }
    Transform<kScheme, Stage::kResults>::Run(
        products, cols_, [=](auto d, int r, int col, auto value) HWY_ATTR {
          const auto sum = hn::Add(value, hn::LoadU(d, addends[r] + col));
          hn::StoreU(hn::IfThenZeroElse(hn::Lt(sum, hn::Set(d, floor)), sum), d, results[r] + col);
        });
    if (result_type_ == ElementType::kFloat32 || !IsLastBlock()) return;
    for (int i = 0; i < kOf.results() && group.results[i] != nullptr; ++i)
      Narrow(group.results[i] + sizeof(uint16_t) * left_, results[i], 0, cols_);
  }

  Pieces source_pieces_;
  Pieces result_pieces_;
  ElementType source_type_;
  ElementType result_type_;
  const Scheme& scheme_;
  const PackedTaps& taps_;
  Epilogue epilogue_;
  void (WinogradGemm::*load_)(const Strip&, int) = nullptr;
  void (WinogradGemm::*finish_)(const Strip&, int) = nullptr;
  int product_stride_;
  ptrdiff_t strip_size_;
  HostBuffer memory_;
  Prefetcher prefetcher_;
  // Results in bf16 are rounded only once, after the last block of the depth.
  std::optional<HostBuffer> partial_sums_;
  const Group* first_group_ = nullptr;
  // The block at work.
  int top_ = 0;
  int left_ = 0;
  int depth_ = 0;
  int cols_ = 0;
};

inline void ApplyTaps(const Groups& grouped, const Taps& taps, const Epilogue& epilogue,
                      const Threads& threads) {
  // So few rows are mostly one step of a loop, and packing would take much of its time.
  constexpr int kFewGroups = 256;
  const PackedTaps packed(taps, *grouped.scheme,
                          Size(grouped.groups) < kFewGroups ? HostBuffer::Keep::kUntilWritten
                                                            : HostBuffer::Keep::kIfFrozen,
                          threads);
  const int64_t cost = int64_t{packed.depth} * packed.cols * grouped.scheme->products / kLanes;
  threads.Split(Size(grouped.groups), kTall, cost, [&](int begin, int end) HWY_ATTR {
    WinogradGemm(grouped, packed, epilogue)
        .Run(std::span(grouped.groups).subspan(begin, end - begin));
  });
}
