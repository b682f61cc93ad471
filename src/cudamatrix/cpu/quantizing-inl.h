// The operands of a GEMM in 8-bit integers. Weights are rounded once, with a step per output and
// tap. Each row has its own step and offset, so its result does not depend on the rest of a batch.
//
// Without VNNI, products of bytes are summed in 16 bits, which overflow easily, and widening the
// sums costs as much as the products. So the depth is cut into *runs* of eight, each of which makes
// two narrow sums of four products, and the weights get the finest step with which no such sum can
// overflow, whatever the rows hold. VNNI gets the same integers, and so gives the same results.

inline constexpr int kPanel = 2 * kLanes;
inline constexpr int kQuad = 4;  // The bytes of a lane.
inline constexpr int kRun = 2 * kQuad;
inline constexpr std::array<std::array<int, 4>, 2> kNarrowSums = {{{0, 1, 4, 5}, {2, 3, 6, 7}}};

// The two sides share the 15 bits about equally.
inline constexpr int kTopLevel = 191;
inline constexpr int kMostWeightSum = INT16_MAX / kTopLevel;
inline constexpr int kMostDepth = INT32_MAX / INT16_MAX * kQuad - kRun;
inline constexpr float kLeastStep = std::numeric_limits<float>::min();

// Minima, maxima and integers lose a value that is not finite. A sum hands it on, so that such a
// row gives NaN.
inline float NanUnlessFinite(float sum) { return sum + 0 * sum; }

// The values are about least + step * level. The levels fill whole runs.
struct QuantizedRow {
  float least = 0;
  float step = 0;
  float mean = 0;
  const uint8_t* levels = nullptr;
};

// `next` is a row that comes into the cache meanwhile.
inline QuantizedRow Quantize(std::span<const float> row, uint8_t* levels, const float* next) {
  const Whole d;
  const hn::Rebind<uint8_t, Whole> bytes;
  const float* in = row.data();
  const int last = Size(row) - kLanes;  // That vector overlaps the one before.
  auto least = hn::LoadU(d, in + last);
  auto most = least;
  auto sums = hn::IfThenZeroElse(hn::FirstN(d, -Size(row) & (kLanes - 1)), least);
  for (int col = 0; col < last; col += kLanes) {
    const auto x = hn::LoadU(d, in + col);
    least = hn::Min(least, x);
    most = hn::Max(most, x);
    sums = hn::Add(sums, x);
  }
  least = hn::MinOfLanes(d, least);
  const float range = hn::GetLane(hn::MaxOfLanes(d, most)) - hn::GetLane(least);
  const float step = std::max(range / kTopLevel, kLeastStep);
  const auto quantize = [=, per_step = 1 / step](int col) HWY_ATTR {
    __builtin_prefetch(next + col);
    const auto level =
        hn::NearestInt(hn::Mul(hn::Sub(hn::LoadU(d, in + col), least), hn::Set(d, per_step)));
    hn::StoreU(hn::TruncateTo(bytes, hn::BitCast(hn::RebindToUnsigned<Whole>(), level)), bytes,
               levels + col);
  };
  for (int col = 0; col < last; col += kLanes) quantize(col);
  quantize(last);
  std::fill(levels + Size(row), levels + RoundUp(Size(row), kRun), 0);
  const float sum = NanUnlessFinite(hn::GetLane(hn::SumOfLanes(d, sums)));
  return {hn::GetLane(least), step, sum / static_cast<float>(row.size()), levels};
}

// A few large values, as Transformers have, would take nearly all the levels of their row. The same
// rotation of both operands keeps their products, and spreads each value over sixteen columns.
inline constexpr int kHadamardSize = 16;
inline constexpr int kHadamardBlock = kHadamardSize * kHadamardSize;

// Its cost is small only beside that of many outputs.
inline bool NeedsHadamard(const CuSubMatrix& weights) {
  return std::min(weights.rows(), weights.cols()) >= kHadamardBlock;
}

// out = Hadamard's transform of row - offset, in each whole block. The rest is only shifted.
inline void Hadamard(std::span<const float> row, float offset, float* out) {
  const Whole d;
  const int whole = Size(row) / kHadamardBlock * kHadamardBlock;
  for (int block = 0; block < whole; block += kHadamardBlock) {
    for (ptrdiff_t col = block; col < block + kHadamardSize; col += kLanes) {
      std::array<hn::Vec<Whole>, kHadamardSize> v;
      HWY_UNROLL(16)
      for (ptrdiff_t i = 0; i < kHadamardSize; ++i)
        v[i] = hn::Sub(hn::LoadU(d, &row[col + i * kHadamardSize]), hn::Set(d, offset));
      HWY_UNROLL(4)
      for (int stage = 0; stage < 4; ++stage) {
        HWY_UNROLL(16)
        for (int i = 0; i < kHadamardSize; ++i) {
          const int j = i ^ 1 << stage;
          if (i < j) v[j] = hn::Sub(std::exchange(v[i], hn::Add(v[i], v[j])), v[j]);
        }
      }
      HWY_UNROLL(16)
      for (ptrdiff_t i = 0; i < kHadamardSize; ++i)
        hn::StoreU(hn::Mul(v[i], hn::Set(d, 0.25F)), d, out + col + i * kHadamardSize);
    }
  }
  for (int col = whole; col < Size(row); ++col) out[col] = row[col] - offset;
}

// The row's mean stays out of the transform, which would gather it in a few columns.
inline QuantizedRow QuantizeRotated(std::span<const float> row, uint8_t* levels,
                                    const float* next) {
  const float sum =
      SumOver(Size(row), [=](auto d, int col) HWY_ATTR { return hn::LoadU(d, &row[col]); });
  const float mean = NanUnlessFinite(sum) / static_cast<float>(row.size());
  thread_local std::vector<float> rotated;
  rotated.resize(std::max(rotated.size(), row.size()));
  Hadamard(row, mean, rotated.data());
  const QuantizedRow centred = Quantize(std::span(rotated).first(row.size()), levels, next);
  return {centred.least + mean, centred.step, mean, levels};
}

// For a row of weights that fills whole runs.
inline float WeightStep(std::span<const float> row) {
  float most = 0;
  float most_sum = 0;
  for (int run = 0; run < Size(row); run += kRun) {
    for (const auto& places : kNarrowSums) {
      float sum = 0;
      float magnitudes = 0;
      for (const int place : places) {
        sum += row[run + place];
        magnitudes += std::abs(row[run + place]);
        most = std::max(most, std::abs(row[run + place]));
      }
      most_sum = std::max(most_sum, (magnitudes + std::abs(sum)) / 2);  // Of those of one sign.
    }
  }
  constexpr int kRounding = 2;  // Half a step for each of the four.
  return std::max({most / INT8_MAX, most_sum / (kMostWeightSum - kRounding), kLeastStep});
}

// The weights of kPanel outputs are about step * level.
struct Panel {
  std::array<float, kPanel> steps;
  std::array<float, kPanel> sums;  // Of the rounded weights.
  // What those lack. It is made up for at the row's mean, so that an offset costs no accuracy.
  std::array<float, kPanel> shortfalls;

  // They follow in memory: for each quad of the depth, a quad for each output.
  [[nodiscard]] int8_t* levels() { return reinterpret_cast<int8_t*>(this + 1); }
};

class QuantizedWeights {
 public:
  explicit QuantizedWeights(const CuSubMatrix& weights) : depth_(RoundUp(weights.cols(), kRun)) {
    const size_t bytes = CeilDivide(weights.rows(), kPanel) * PanelBytes();
    memory_ = HostBuffer::DerivedFrom(weights, {kPanel, 0, 0, kRun}, bytes, [&](void* memory) {
      std::memset(memory, 0, bytes);
      std::vector<float> row(depth_);
      for (int output = 0; output < weights.rows(); ++output) {
        const std::span<const float> exact(RowData(weights, output), weights.cols());
        NeedsHadamard(weights) ? Hadamard(exact, 0, row.data())
                               : void(std::ranges::copy(exact, row.begin()));
        Pack(row, std::reduce(exact.begin(), exact.end()), PanelIn(memory, output),
             output % kPanel);
      }
    });
  }

  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] Panel& PanelOf(int output) const { return PanelIn(memory_->data(), output); }

 private:
  [[nodiscard]] size_t PanelBytes() const { return sizeof(Panel) + size_t{kPanel} * depth_; }
  [[nodiscard]] Panel& PanelIn(void* memory, int output) const {
    return *reinterpret_cast<Panel*>(static_cast<char*>(memory) + output / kPanel * PanelBytes());
  }

  static void Pack(std::span<const float> row, float exact_sum, Panel& panel, size_t lane) {
    const float step = WeightStep(row);
    int sum = 0;
    for (size_t k = 0; k < row.size(); ++k) {
      const auto level = static_cast<int8_t>(std::lrint(row[k] / step));
      panel.levels()[(k / kQuad * kPanel + lane) * kQuad + k % kQuad] = level;
      sum += level;
    }
    panel.steps[lane] = step;
    panel.sums[lane] = step * static_cast<float>(sum);
    panel.shortfalls[lane] = NanUnlessFinite(exact_sum) - panel.sums[lane];
  }

  int depth_;
  std::shared_ptr<HostBuffer> memory_;
};

// A block of the weights' columns, and what each row of the result multiplies it by.
struct Tap {
  QuantizedWeights weights;
  std::vector<const QuantizedRow*> sources;
};

// A source row is quantised once for all taps of a set.
class QuantizedOperands {
 public:
  // Rows of zeros fill the taps up to `rows`.
  QuantizedOperands(const op::TdnnGemm& op, int rows, const Threads& threads)
      : zero_levels_(RoundUp(op.weights.cols(), kRun)), zeros_{.levels = zero_levels_.data()} {
    for (const TapSet& set : TapSetsOf(op.x)) {
      const size_t first_tap = taps_.size();
      for (int tap = 0; tap < set.taps; ++tap) {
        taps_.push_back(
            {QuantizedWeights(op.weights.Cols(set.first_col + tap * set.width, set.width)),
             {static_cast<size_t>(rows), &zeros_}});
      }
      const CuSubMatrix hull = HullOf(set.tiles);
      Sources& sources = sources_.emplace_back(hull);
      for (const CuTile& tile : set.tiles) {
        Tap& tap = taps_[first_tap + (tile.first_col - set.first_col) / set.width];
        for (int row = 0, first = FirstRowIn(hull, tile); row < tile.view.rows(); ++row)
          tap.sources[tile.first_row + row] = sources.Want(first + row);
      }
      sources.QuantizeWanted(threads, NeedsHadamard(op.weights.Cols(set.first_col, set.width)));
    }
  }

  [[nodiscard]] const std::vector<Tap>& taps() const { return taps_; }

 private:
  class Sources {
   public:
    explicit Sources(const CuSubMatrix& values)
        : values_(values),
          stride_(RoundUp(values.cols(), kRun)),
          rows_(values.rows()),
          levels_(stride_ * values.rows()) {}

    const QuantizedRow* Want(int row) {
      rows_[row].levels = LevelsOf(row);
      return &rows_[row];
    }

    void QuantizeWanted(const Threads& threads, bool rotates) {
      const auto quantize = rotates ? QuantizeRotated : Quantize;
      ForEachRow(threads, values_, [&](int row) HWY_ATTR {
        if (rows_[row].levels == nullptr) return;
        rows_[row] = quantize(std::span(RowData(values_, row), values_.cols()), LevelsOf(row),
                              RowData(values_, std::min(row + 2, values_.rows() - 1)));
      });
    }

   private:
    [[nodiscard]] uint8_t* LevelsOf(int row) const {
      return static_cast<uint8_t*>(levels_.data()) + row * stride_;
    }

    CuSubMatrix values_;
    size_t stride_;
    std::vector<QuantizedRow> rows_;
    HostBuffer levels_;
  };

  std::vector<uint8_t> zero_levels_;
  QuantizedRow zeros_;
  std::deque<Sources> sources_;
  std::vector<Tap> taps_;
};
