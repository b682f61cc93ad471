// A GEMM that skips the zeros of its left operand. Half or more of what leaves a ReLU is zero, and
// so is the derivative that it passes back. A batch-norm after it only moves those zeros to one
// value per column, the *baseline*, which is multiplied once for all rows. So the time depends on
// the data, and a weight that is NaN may go unseen where it meets only zeros.
//
// Each term that is left costs a load per multiplication, so the right operand must be in the
// first-level cache: a *chunk* of its depth by a *slab* of its columns at a time.

inline constexpr int kMostVectors = 12;
inline constexpr int kSlab = kMostVectors * kLanes;
inline constexpr int kChunk = kIsWide ? 32 : 64;  // 24 kB of a slab.
inline constexpr int kMostBatch = 256;            // The rows that share each load of that.

struct Sparsity {
  std::vector<float> baseline;  // Per column.
  bool has_baseline = false;    // Or it is all zeros.
  float density = 1;            // The fraction of the other values.
};

// Judged by a few rows, which the thread count does not change.
inline Sparsity SparsityOf(const CuSubMatrix& matrix) {
  constexpr int kSamples = 16;
  constexpr int kSpread = 37;  // Rows at even steps might all belong to one sequence.
  std::array<const float*, kSamples> rows{};
  for (int i = 0; i < kSamples; ++i) {
    const int64_t row = int64_t{matrix.rows()} * i / kSamples + i * kSpread % kSamples;
    rows[i] = RowData(matrix, static_cast<int>(row % matrix.rows()));
  }
  const auto count = [&](auto d, int col, auto value) HWY_ATTR {
    auto equal = hn::Zero(d);
    for (const float* row : rows) {
      const auto difference = hn::Sub(hn::LoadU(d, row + col), value);  // Never 0 for infinity.
      equal = hn::Add(equal, hn::IfThenElseZero(hn::Eq(difference, hn::Zero(d)), hn::Set(d, 1)));
    }
    return equal;
  };
  std::vector<float> least(matrix.cols());
  const float zeros =
      SumOver(matrix.cols(), [&](auto d, int col) HWY_ATTR { return count(d, col, hn::Zero(d)); });
  const float repeats = SumOver(matrix.cols(), [&](auto d, int col) HWY_ATTR {
    auto lowest = hn::LoadU(d, rows[0] + col);
    for (const float* row : rows) lowest = hn::Min(lowest, hn::LoadU(d, row + col));
    const auto equal = count(d, col, lowest);
    const auto is_repeated = hn::Gt(equal, hn::Set(d, 1));
    hn::StoreU(hn::IfThenElseZero(is_repeated, lowest), d, &least[col]);
    return hn::IfThenElseZero(is_repeated, equal);
  });
  const bool has_baseline = repeats > zeros;
  if (!has_baseline) std::ranges::fill(least, 0.0F);
  return {std::move(least), has_baseline,
          1 - std::max(zeros, repeats) / (kSamples * static_cast<float>(matrix.cols()))};
}

// Whether it beats the dense kernel, for a right operand of `cols` columns. The times are in cycles
// per row, chunk and slab.
inline bool SkippingPays(float density, int cols, int taps) {
  constexpr float kLatency = 4;
  constexpr float kPerLoad = 0.55F;
  constexpr float kPerRow = 30;
  constexpr float kPacking = 20;
  constexpr std::array kPerDenseVector = {0.58F, 0.44F, 0.34F};  // By the taps.
  const auto slabs = static_cast<float>(CeilDivide(cols, kSlab));
  const float vectors = static_cast<float>(CeilDivide(cols, kLanes)) / slabs;
  const float per_term = std::max(kLatency, kPerLoad * (vectors + 1));
  return density * kChunk * per_term + kPerRow + kPacking / slabs <
         kChunk * vectors * kPerDenseVector[taps - 1];
}

// A chunk of some rows of the left operand, less the baseline. It is packed in as many *parts* as
// it has rows, each between two rows of the band before it, so that the processor overlaps the two.
struct Band {
  static constexpr int kRows = kCacheLineFloats;
  static constexpr int kWordBits = 32;
  static constexpr int kWords = kChunk / kWordBits;

  [[nodiscard]] uint64_t Mask(ptrdiff_t row) const {
    uint64_t mask = 0;
    for (int word = 0; word < kWords; ++word)
      mask |= uint64_t{words[word][row]} << (word * kWordBits);
    return mask;
  }
  void SetMask(ptrdiff_t row, uint64_t mask) {
    for (int word = 0; word < kWords; ++word)
      words[word][row] = static_cast<uint32_t>(mask >> (word * kWordBits));
  }

  alignas(sizeof(float) * kCacheLineFloats) std::array<float, size_t{kRows} * kChunk> values;
  std::array<std::array<uint32_t, kRows>, kWords> words;  // A bit for each value that is not zero.
};

inline uint64_t LowBits(int count) {
  return ~uint64_t{0} >> (std::numeric_limits<uint64_t>::digits - count);
}

// sums += values[k * kStep] * the slab's row k, for each bit k of the mask.
template <int kVectors, int kStep>
HWY_NOINLINE void AddTerms(float* sums, const float* slab, const float* values, uint64_t mask) {
  const Whole d;
  [&]<ptrdiff_t... kSum>(std::integer_sequence<ptrdiff_t, kSum...>) HWY_ATTR {
    [&](auto... sum) HWY_ATTR {
      for (; mask != 0; mask &= mask - 1) {
        const size_t k = hwy::Num0BitsBelowLS1Bit_Nonzero64(mask);
        const auto value = hn::Set(d, values[k * kStep]);
        const float* row = slab + k * kSlab;
        asm("" : "+r"(row));  // With an index in its address, each load would be an instruction.
        ((sum = hn::MulAdd(value, hn::Load(d, row + kSum * kLanes), sum)), ...);
      }
      (hn::Store(hn::Add(sum, hn::Load(d, sums + kSum * kLanes)), d, sums + kSum * kLanes), ...);
    }((void(kSum), hn::Zero(d))...);
  }
  (std::make_integer_sequence<ptrdiff_t, kVectors>());
}

template <int kStep>
inline constexpr auto kTermAdders = []<int... kVectors>(std::integer_sequence<int, kVectors...>) {
  return std::array{AddTerms<kVectors + 1, kStep>...};
}
(std::make_integer_sequence<int, kMostVectors>());

// Some indexes along one side of a GEMM, which all belong to one tap.
struct Slice {
  [[nodiscard]] int end() const { return first + count; }

  int tap;
  int first;
  int count;
};

// Each tap's indexes from `begin` to `end`, in about equal slices.
inline std::vector<Slice> SlicesOf(int taps, int begin, int end, int most, int multiple) {
  const int size = BlockSize(end - begin, most, multiple);
  std::vector<Slice> slices;
  for (int tap = 0; tap < taps; ++tap) {
    for (int first = begin; first < end; first += size)
      slices.push_back({tap, first, std::min(size, end - first)});
  }
  return slices;
}

inline std::vector<Slice> ChunksOf(int taps, int width) {
  return SlicesOf(taps, 0, width, kChunk, kLanes);
}
inline std::vector<Slice> SlabsOf(int taps, int width) {
  return SlicesOf(taps, 0, width, kSlab, kLanes);
}
inline std::vector<Slice> BatchesOf(int taps, int begin, int end) {
  return SlicesOf(taps, begin, end, kMostBatch, Band::kRows);
}

// The loops of the GEMM. `Problem` has the operands and the result; skipping-tdnn-inl.h has its
// two kinds.
template <class Problem>
class SkippingGemm {
 public:
  SkippingGemm(Problem& problem, std::span<const Slice> batches)
      : problem_(problem),
        batches_(batches),
        bands_per_chunk_(CeilDivide(batches.front().count, Band::kRows)),
        keeps_bands_(problem.slabs.size() > 1),
        bands_(sizeof(Band) * (keeps_bands_ ? bands_per_chunk_ * problem.chunks.size() : 2)),
        sums_(sizeof(float) * kSlab * (1 + bands_per_chunk_ * Band::kRows)) {}

  void Run() {
    for (int batch = 0; batch < Size(batches_); ++batch) {
      for (int slab = 0; slab < Size(problem_.slabs); ++slab) {
        std::fill(CommonSums(), Sums(bands_per_chunk_), 0.0F);
        for (int chunk = 0; chunk < Size(problem_.chunks); ++chunk) {
          PrefetchAfter(batch, slab, chunk);
          AddChunk(batches_[batch], slab, chunk);
        }
        problem_.Finish(batches_[batch], problem_.slabs[slab], Sums(0), CommonSums());
      }
    }
  }

 private:
  // The baseline's sums, before those of the rows.
  [[nodiscard]] float* CommonSums() const { return static_cast<float*>(sums_.data()); }
  [[nodiscard]] float* Sums(ptrdiff_t band) const {
    return CommonSums() + (1 + band * Band::kRows) * kSlab;
  }

  void PrefetchAfter(int batch, int slab, int chunk) {
    const int rows = batches_[batch].count;
    prefetcher_.Clear();
    if (++chunk == Size(problem_.chunks)) {
      problem_.PrefetchResult(prefetcher_, batches_[batch], problem_.slabs[slab]);
      chunk = 0;
      slab = (slab + 1) % Size(problem_.slabs);
      batch += slab == 0 ? 1 : 0;
    }
    problem_.PrefetchRight(prefetcher_, slab, chunk);
    if (slab == 0 && batch < Size(batches_))
      problem_.PrefetchLeft(prefetcher_, batches_[batch], problem_.chunks[chunk]);
    prefetcher_.DivideRest(0, rows);
  }

  [[nodiscard]] Band& BandAt(int chunk, int band) const {
    return static_cast<Band*>(
        bands_.data())[keeps_bands_ ? chunk * bands_per_chunk_ + band : band % 2];
  }

  HWY_NOINLINE void AddChunk(const Slice& batch, int slab, int chunk) {
    const Slice& depth = problem_.chunks[chunk];
    const float* right = problem_.Right(slab, chunk);
    const int vectors = CeilDivide(problem_.slabs[slab].count, kLanes);
    const auto add = kTermAdders<Problem::kDepthStep>[vectors - 1];
    const auto rows_of = [&](int band) {  // Within the batch.
      const int first = band * Band::kRows;
      return Slice{batch.tap, first, std::clamp(batch.count - first, 0, Band::kRows)};
    };
    const typename Problem::Packer packer(problem_, batch, depth);
    for (int part = 0; slab == 0 && part < Band::kRows; ++part)
      packer.Pack(BandAt(chunk, 0), rows_of(0), part);
    for (int b = 0; rows_of(b).count > 0; ++b) {
      const Band& band = BandAt(chunk, b);
      const Slice next = rows_of(b + 1);
      Band* packed = slab == 0 && next.count > 0 ? &BandAt(chunk, b + 1) : nullptr;
      float* sums = Sums(b);
      for (int row = 0, rows = rows_of(b).count; row < rows; ++row, sums += kSlab) {
        if (packed != nullptr) packer.Pack(*packed, next, row);
        prefetcher_.AskForShare();
        add(sums, right, &band.values[size_t{Problem::kRowStep} * row], band.Mask(row));
      }
    }
    if (!problem_.sparsity.has_baseline) return;
    kTermAdders<1>[vectors - 1](CommonSums(), right, problem_.CommonValues(depth),
                                LowBits(depth.count));
  }

  Problem& problem_;
  std::span<const Slice> batches_;
  int bands_per_chunk_;
  bool keeps_bands_;  // For the other slabs.
  HostBuffer bands_;
  HostBuffer sums_;
  Prefetcher prefetcher_;
};
