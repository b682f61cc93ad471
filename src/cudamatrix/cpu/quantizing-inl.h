// The operands of a GEMM in 8-bit integers.
//
// Without VNNI, products of bytes are summed in 16 bits, which overflow easily, and widening the
// sums costs as much as the products. So the depth is cut into *runs* of eight, each of which makes
// two narrow sums of four products, and the weights get the finest step with which no such sum can
// overflow, whatever the rows hold. VNNI gets the same integers, and so gives the same results.

inline constexpr int kLanes = hn::MaxLanes(Whole());
inline constexpr int kPanel = 2 * kLanes;
inline constexpr int kQuad = 4;  // The bytes of a lane.
inline constexpr int kRun = 2 * kQuad;
inline constexpr std::array<std::array<int, 4>, 2> kNarrowSums = {{{0, 1, 4, 5}, {2, 3, 6, 7}}};

// The two sides share the 15 bits about equally.
inline constexpr int kTopLevel = 191;
inline constexpr int kMostWeightSum = INT16_MAX / kTopLevel;
inline constexpr int kMostDepth = INT32_MAX / INT16_MAX * kQuad - kRun;
inline constexpr float kLeastStep = std::numeric_limits<float>::min();

// NaN if a value is not finite. Minima, maxima and integers lose that, and this hands it on.
inline float SumOf(std::span<const float> row) {
  const float sum =
      SumOver(Size(row), [=](auto d, int col) HWY_ATTR { return hn::LoadU(d, &row[col]); });
  return sum + 0 * sum;
}

// The values are about least + step * level. The levels fill whole runs.
struct QuantizedRow {
  float least = 0;
  float step = 0;
  float mean = 0;
  const uint8_t* levels = nullptr;
};

inline QuantizedRow Quantize(std::span<const float> row, uint8_t* levels) {
  const Whole d;
  const hn::Rebind<uint8_t, Whole> bytes;
  // The last vector overlaps the one before.
  const auto for_each_vector = [in = row.data(), last = Size(row) - kLanes, d](auto use) HWY_ATTR {
    for (int col = 0; col < last; col += kLanes) use(col, hn::LoadU(d, in + col));
    use(last, hn::LoadU(d, in + last));
  };
  auto least = hn::Set(d, row[0]);
  auto most = least;
  for_each_vector([&](int, auto x) HWY_ATTR {
    least = hn::Min(least, x);
    most = hn::Max(most, x);
  });
  least = hn::MinOfLanes(d, least);
  const float range = hn::GetLane(hn::MaxOfLanes(d, most)) - hn::GetLane(least);
  const float step = std::max(range / kTopLevel, kLeastStep);
  for_each_vector([=, per_step = 1 / step](int col, auto x) HWY_ATTR {
    const auto level = hn::NearestInt(hn::Mul(hn::Sub(x, least), hn::Set(d, per_step)));
    hn::StoreU(hn::DemoteTo(bytes, level), bytes, levels + col);
  });
  std::fill(levels + Size(row), levels + RoundUp(Size(row), kRun), 0);
  return {hn::GetLane(least), step, SumOf(row) / static_cast<float>(row.size()), levels};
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
        std::copy_n(RowData(weights, output), weights.cols(), row.begin());
        Pack(row, PanelIn(memory, output), output % kPanel);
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

  static void Pack(std::span<const float> row, Panel& panel, size_t lane) {
    const float step = WeightStep(row);
    int sum = 0;
    for (size_t k = 0; k < row.size(); ++k) {
      const auto level = static_cast<int8_t>(std::lrint(row[k] / step));
      panel.levels()[(k / kQuad * kPanel + lane) * kQuad + k % kQuad] = level;
      sum += level;
    }
    panel.steps[lane] = step;
    panel.sums[lane] = step * static_cast<float>(sum);
    panel.shortfalls[lane] = SumOf(row) - panel.sums[lane];
  }

  int depth_;
  std::shared_ptr<HostBuffer> memory_;
};

// A block of the weights' columns, and what each row of the result multiplies it by.
struct Tap {
  QuantizedWeights weights;
  std::vector<const QuantizedRow*> sources;
};

// A source row is quantised once, however many taps read it.
class QuantizedOperands {
 public:
  // Rows of zeros fill the taps up to `rows`.
  QuantizedOperands(const op::TdnnGemm& op, int rows, const Threads& threads) {
    std::vector<Read> reads = MakeTaps(op, rows);
    std::stable_sort(reads.begin(), reads.end(), [](const Read& a, const Read& b) {
      return std::less()(a.row.data(), b.row.data());
    });
    std::vector<std::span<const float>> distinct;
    rows_.resize(reads.size());
    for (const auto& [row, reader] : reads) {
      if (distinct.empty() || row.data() != distinct.back().data() ||
          row.size() != distinct.back().size()) {
        distinct.push_back(row);
      }
      *reader = &rows_[distinct.size() - 1];
    }
    size_t stride = 0;
    for (const Tap& tap : taps_) stride = std::max<size_t>(stride, tap.weights.depth());
    levels_ = std::make_unique_for_overwrite<uint8_t[]>((distinct.size() + 1) * stride);
    zeros_.levels = &levels_[distinct.size() * stride];
    std::fill_n(&levels_[distinct.size() * stride], stride, 0);
    threads.Split(Size(distinct), 1, op.weights.cols(), [&](int begin, int end) HWY_ATTR {
      for (int i = begin; i < end; ++i) rows_[i] = Quantize(distinct[i], &levels_[i * stride]);
    });
  }

  [[nodiscard]] const std::deque<Tap>& taps() const { return taps_; }

 private:
  struct Read {
    std::span<const float> row;
    const QuantizedRow** reader;
  };

  std::vector<Read> MakeTaps(const op::TdnnGemm& op, int rows) {
    std::vector<Read> reads;
    reads.reserve(rows);
    CuSubMatrix weights;
    for (const CuTile& tile : op.x) {
      if (ColsBelow(tile, op.weights) != weights) {
        weights = ColsBelow(tile, op.weights);
        taps_.push_back({QuantizedWeights(weights), {static_cast<size_t>(rows), &zeros_}});
      }
      for (int row = 0; row < tile.view.rows(); ++row) {
        reads.push_back({std::span(RowData(tile.view, row), tile.view.cols()),
                         &taps_.back().sources[tile.first_row + row]});
      }
    }
    return reads;
  }

  std::deque<Tap> taps_;
  std::vector<QuantizedRow> rows_;
  QuantizedRow zeros_;
  std::unique_ptr<uint8_t[]> levels_;
};
