// The TDNN GEMMs as problems for SkippingGemm. Their groups are plain: one result each, with a
// source for each tap.

inline constexpr ptrdiff_t kSlabChunk = ptrdiff_t{kChunk} * kSlab;

// The groups' rows as plain lists, which take less of the cache. An absent source is zeros.
class RowLists {
 public:
  RowLists(const Groups& grouped, int source_cols)
      : zeros_(source_cols), size_(Size(grouped.groups)) {
    rows_.reserve(grouped.groups.size() * (1 + grouped.scheme->taps));
    for (const Group& group : grouped.groups)
      rows_.push_back(reinterpret_cast<float*>(group.results[0]));
    for (int tap = 0; tap < grouped.scheme->taps; ++tap) {
      for (const Group& group : grouped.groups) {
        const auto* source = reinterpret_cast<const float*>(group.sources[tap]);
        rows_.push_back(source != nullptr ? source : zeros_.data());
      }
    }
  }

  [[nodiscard]] std::span<const float* const> Results(const Slice& rows) const {
    return std::span(rows_).subspan(rows.first, rows.count);
  }
  [[nodiscard]] std::span<const float* const> Sources(int tap, const Slice& rows) const {
    return std::span(rows_).subspan((1 + tap) * size_ + rows.first, rows.count);
  }

 private:
  std::vector<float> zeros_;
  size_t size_;
  std::vector<const float*> rows_;
};

inline void Prefetch(Prefetcher& prefetcher, std::span<const float* const> rows,
                     const Slice& cols) {
  for (const float* row : rows) {
    prefetcher.Add(reinterpret_cast<const std::byte*>(row), ElementType::kFloat32, cols.first,
                   cols.count);
  }
}

// A slab's row is whole vectors.
inline void CopyIntoSlab(float* out, const float* in, int cols) {
  if (cols % kLanes != 0) hn::Store(hn::Zero(Whole()), Whole(), out + cols - cols % kLanes);
  Map(
      out, cols, [](auto, auto x) HWY_ATTR { return x; }, in);
}

// The taps, chunk after chunk and slab after slab.
inline std::shared_ptr<HostBuffer> PackSlabs(const Taps& taps, int count, const Threads& threads) {
  const std::vector<Slice> chunks = ChunksOf(count, taps.depth());
  const std::vector<Slice> slabs = SlabsOf(1, taps.cols());
  const auto pack = [&](float* out, const Slice& slab, const Slice& chunk) HWY_ATTR {
    const float* tap = RowData(taps.weights) + ptrdiff_t{chunk.tap} * taps.width;
    const ptrdiff_t stride = taps.weights.stride();
    if (taps.is_transposed) {
      if (slab.count % kLanes != 0) std::fill_n(out, kSlabChunk, 0.0F);
      return TransposeInto(out, kSlab, tap + slab.first * stride + chunk.first, stride, slab.count,
                           chunk.count);
    }
    for (ptrdiff_t k = 0; k < chunk.count; ++k)
      CopyIntoSlab(out + k * kSlab, tap + (chunk.first + k) * stride + slab.first, slab.count);
  };
  return HostBuffer::DerivedFrom(
      taps.weights, {kSlab, count, 0, taps.is_transposed ? 1 : 0},
      sizeof(float) * kSlabChunk * chunks.size() * slabs.size(), [&](void* memory) HWY_ATTR {
        threads.Split(Size(slabs) * Size(chunks), 1, kSlabChunk, [&](int begin, int end) HWY_ATTR {
          for (int i = begin; i < end; ++i) {
            pack(static_cast<float*>(memory) + i * kSlabChunk, slabs[i / Size(chunks)],
                 chunks[i % Size(chunks)]);
          }
        });
      });
}

// Sparse sources times the taps: the left operand has a row for each group.
struct SourcesTimesTaps {
  // Within a band.
  static constexpr int kRowStep = kChunk;
  static constexpr int kDepthStep = 1;

  // A part is a row.
  class Packer {
   public:
    Packer(SourcesTimesTaps& problem, const Slice& batch, const Slice& chunk)
        : sources_(problem.lists.Sources(chunk.tap, batch).data()),
          baseline_(problem.CommonValues(chunk)),
          squares_(problem.epilogue.squares.empty() ? nullptr : problem.squares.data()),
          chunk_(chunk) {}

    HWY_INLINE void Pack(Band& band, const Slice& rows, int row) const {
      if (row >= rows.count) return;
      const float* source = sources_[rows.first + row] + chunk_.first;
      float* values = &band.values[size_t{kRowStep} * row];
      uint64_t zeros = 0;
      const auto pack = [&, baseline = baseline_](auto d, int k) HWY_ATTR {
        const auto value = hn::Sub(hn::LoadU(d, source + k), hn::LoadU(d, baseline + k));
        hn::StoreU(value, d, values + k);
        uint64_t bits = 0;
        hn::StoreMaskBits(d, hn::Eq(value, hn::Zero(d)), reinterpret_cast<uint8_t*>(&bits));
        zeros |= bits << k;
      };
      if (chunk_.count == kChunk) {
#pragma GCC unroll 8
        for (int k = 0; k < kChunk; k += kLanes) pack(Whole(), k);
      } else {
        ForEachVector(0, chunk_.count, pack);
      }
      band.SetMask(row, LowBits(chunk_.count) & ~zeros);
      if (squares_ != nullptr) squares_[rows.first + row] += Dot(source, source, chunk_.count);
    }

   private:
    const float* const* sources_;
    const float* baseline_;
    float* squares_;
    Slice chunk_;
  };

  [[nodiscard]] const float* Right(int slab, int chunk) const {
    return packed + (slab * Size(chunks) + chunk) * kSlabChunk;
  }

  [[nodiscard]] const float* CommonValues(const Slice& chunk) const {
    return &sparsity.baseline[chunk.first];
  }

  void Finish(const Slice& batch, const Slice& slab, const float* sums, const float* common) {
    const auto finish = [floor = epilogue.Floor()](auto d, auto own, auto shared, auto start)
                            HWY_ATTR {
                              const auto sum = hn::Add(hn::Add(own, shared), start);
                              return hn::IfThenZeroElse(hn::Lt(sum, hn::Set(d, floor)), sum);
                            };
    const float* start = epilogue.bias != nullptr ? epilogue.bias + slab.first : kZeros.data();
    for (const Group& group : groups.subspan(batch.first, batch.count)) {
      float* result = reinterpret_cast<float*>(group.results[0]) + slab.first;
      Map(result, slab.count, finish, sums, common, group.accumulates[0] ? result : start);
      sums += kSlab;
    }
    for (int i = 0; slab.first == 0 && !epilogue.squares.empty() && i < batch.count; ++i)
      epilogue.SquaresOf(groups[batch.first + i].results[0]) += std::exchange(squares[i], 0);
  }

  void PrefetchLeft(Prefetcher& prefetcher, const Slice& batch, const Slice& chunk) const {
    Prefetch(prefetcher, lists.Sources(chunk.tap, batch), chunk);
  }
  void PrefetchRight(Prefetcher& prefetcher, int slab, int chunk) const {
    prefetcher.Add(reinterpret_cast<const std::byte*>(Right(slab, chunk)), ElementType::kFloat32, 0,
                   chunks[chunk].count * kSlab);
  }
  void PrefetchResult(Prefetcher& prefetcher, const Slice& batch, const Slice& slab) const {
    Prefetch(prefetcher, lists.Results(batch), slab);
  }

  const Sparsity& sparsity;
  std::span<const Group> groups;
  const RowLists& lists;
  const float* packed;
  const Epilogue& epilogue;
  std::vector<Slice> chunks, slabs;
  std::array<float, kMostBatch> squares{};  // Of the batch at work.
};

inline void ApplyTapsSkipping(const Groups& grouped, const Sparsity& sparsity, const Taps& taps,
                              const Epilogue& epilogue, const Threads& threads) {
  const int count = grouped.scheme->taps;
  const std::shared_ptr<HostBuffer> packed = PackSlabs(taps, count, threads);
  const RowLists lists(grouped, taps.depth());
  const int64_t cost = int64_t{taps.depth()} * taps.cols() * count / kLanes;
  threads.Split(Size(grouped.groups), Band::kRows, cost, [&](int begin, int end) HWY_ATTR {
    SourcesTimesTaps problem{sparsity,
                             grouped.groups,
                             lists,
                             static_cast<const float*>(packed->data()),
                             epilogue,
                             ChunksOf(count, taps.depth()),
                             SlabsOf(1, taps.cols())};
    SkippingGemm(problem, BatchesOf(1, begin, end)).Run();
  });
}

// The gradient of the taps. The left operand has a row for each column of the sparse side, and the
// depth runs over the groups.
struct SparseTimesDense {
  static constexpr int kRowStep = 1;
  static constexpr int kDepthStep = Band::kRows;

  // A part is a few steps of the depth. Their bits are shifted in, so the last comes first.
  class Packer {
   public:
    Packer(const SparseTimesDense& problem, const Slice& batch, const Slice& chunk)
        : baseline_(&problem.sparsity.baseline[batch.first]) {
      sources_.fill(baseline_);  // Beyond the chunk's end, all differences are zero.
      std::ranges::transform(problem.SparseRows(batch, chunk), sources_.begin(),
                             [&](const float* row) { return row + batch.first; });
    }

    HWY_INLINE void Pack(Band& band, const Slice& rows, int part) const {
      constexpr int kSteps = kChunk / Band::kRows;
      const ptrdiff_t last = kChunk - 1 - part * kSteps;
      uint32_t* words = band.words[last / Band::kWordBits].data();
      const bool starts_word = (last + 1) % Band::kWordBits == 0;
      ForEachVector(0, rows.count, [&, first = rows.first]<class Tag>(Tag d, int row) HWY_ATTR {
        const hn::RebindToUnsigned<Tag> bits;
        const auto baseline = hn::LoadU(d, baseline_ + first + row);
        auto word = starts_word ? hn::Zero(bits) : hn::LoadU(bits, words + row);
#pragma GCC unroll 4
        for (int step = 0; step < kSteps; ++step) {
          const auto value = hn::Sub(hn::LoadU(d, sources_[last - step] + first + row), baseline);
          hn::StoreU(value, d, &band.values[(last - step) * kDepthStep + row]);
          const auto is_zero = hn::RebindMask(bits, hn::Eq(value, hn::Zero(d)));
          word = hn::Or(hn::Add(word, word), hn::IfThenZeroElse(is_zero, hn::Set(bits, 1)));
        }
        hn::StoreU(word, bits, words + row);
      });
    }

   private:
    const float* baseline_;
    std::array<const float*, kChunk> sources_;
  };

  [[nodiscard]] const float* Right(int slab, int chunk) {
    const Slice& cols = slabs[slab];
    float* out = right.data();
    for (const float* row : DenseRows(cols, chunks[chunk])) {
      CopyIntoSlab(out, row + cols.first, cols.count);
      out += kSlab;
    }
    return right.data();
  }

  [[nodiscard]] const float* CommonValues(const Slice& /*chunk*/) const { return ones.data(); }

  void Finish(const Slice& batch, const Slice& slab, float* sums, const float* common) const {
    for (ptrdiff_t i = 0; sparsity.has_baseline && i < batch.count; ++i) {
      const auto add = [scale = sparsity.baseline[batch.first + i]](auto d, auto own, auto shared)
                           HWY_ATTR { return hn::MulAdd(hn::Set(d, scale), shared, own); };
      Map(sums + i * kSlab, slab.count, add, sums + i * kSlab, common);
    }
    const auto part = [&](const Slice& results, const Slice& sources) {
      return gradient.Rows(results.first, results.count)
          .Cols(sources.tap * width + sources.first, sources.count);
    };
    if (!sources_are_sparse) return AddRows(part(batch, slab), sums, kSlab);
    const int height = RoundUp(batch.count, Band::kRows);
    const HostBuffer turned(sizeof(float) * height * slab.count);
    TransposeInto(static_cast<float*>(turned.data()), height, sums, kSlab, height, slab.count);
    AddRows(part(slab, batch), static_cast<float*>(turned.data()), height);
  }

  void PrefetchLeft(Prefetcher& prefetcher, const Slice& batch, const Slice& chunk) const {
    Prefetch(prefetcher, SparseRows(batch, chunk), batch);
  }
  void PrefetchRight(Prefetcher& prefetcher, int slab, int chunk) const {
    Prefetch(prefetcher, DenseRows(slabs[slab], chunks[chunk]), slabs[slab]);
  }
  // It is added to so seldom.
  static void PrefetchResult(Prefetcher& /*prefetcher*/, const Slice& /*batch*/,
                             const Slice& /*slab*/) {}

  [[nodiscard]] std::span<const float* const> SparseRows(const Slice& cols,
                                                         const Slice& chunk) const {
    return sources_are_sparse ? lists.Sources(cols.tap, chunk) : lists.Results(chunk);
  }
  [[nodiscard]] std::span<const float* const> DenseRows(const Slice& cols,
                                                        const Slice& chunk) const {
    return sources_are_sparse ? lists.Results(chunk) : lists.Sources(cols.tap, chunk);
  }

  const Sparsity& sparsity;
  const RowLists& lists;
  bool sources_are_sparse;
  CuSubMatrix gradient;
  int width;  // Of a tap.
  std::vector<Slice> chunks, slabs;
  std::vector<float> ones = std::vector<float>(kChunk, 1);
  alignas(sizeof(float) * kCacheLineFloats) std::array<float, kSlabChunk> right;
};

// Threads split the sparse side's columns, so their number does not change the order of any sum.
inline void AddTapsGradientSkipping(const Groups& grouped, const Sparsity& sparsity,
                                    bool sources_are_sparse, const CuSubMatrix& gradient,
                                    const Threads& threads) {
  constexpr int kMostGroups = 2048;  // Bounds the memory of the bands.
  const int taps = grouped.scheme->taps;
  const int width = gradient.cols() / taps;
  const RowLists lists(grouped, width);
  const int sparse_cols = Size(sparsity.baseline);
  const int64_t cost =
      Size(grouped.groups) * static_cast<int64_t>(Area(gradient)) / sparse_cols / kLanes;
  threads.Split(sparse_cols, Band::kRows, cost, [&](int begin, int end) HWY_ATTR {
    const std::vector<Slice> batches = BatchesOf(sources_are_sparse ? taps : 1, begin, end);
    for (const Slice& part : SlicesOf(1, 0, Size(grouped.groups), kMostGroups, kChunk)) {
      SparseTimesDense problem{
          sparsity,
          lists,
          sources_are_sparse,
          gradient,
          width,
          SlicesOf(1, part.first, part.end(), kChunk, kLanes),
          sources_are_sparse ? SlabsOf(1, gradient.rows()) : SlabsOf(taps, width)};
      SkippingGemm(problem, batches).Run();
    }
  });
}
