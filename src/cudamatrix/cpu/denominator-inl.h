// The leaky forward-backward pass, with a sequence in each lane: every arc is then one vector
// operation, and nothing is gathered. Values per state or pdf are stored lane after lane.

template <class Tag>
class LeakyLanes {
 public:
  // Takes the sequences from `first` on.
  LeakyLanes(const op::LeakyForwardBackward& op, int first)
      : op_(op),
        first_(first),
        count_(std::min(kWidth, op.sequences.count - first)),
        starts_(Data<int>(op.sequences.starts) + first),
        longest_(Longest()),
        alphas_(Allocate(int64_t{longest_ + 1} * op.graph.states)),
        inverse_sums_(Allocate(longest_ + 1)),
        likelihoods_(Allocate(op.in.cols())),
        zeros_(op.in.cols()),
        unwanted_(op.in.cols()) {}

  void Forward() {
    const float* initial = RowData(op_.initial);
    std::array<double, kWidth> totals{};
    for (int t = 0; t <= longest_; ++t) {
      float* alpha = Alpha(t);
      if (t > 0) LoadLikelihoods(t - 1);
      auto sum = hn::Zero(d_);
      for (int state = 0; state < op_.graph.states; ++state) {
        const auto value = t == 0 ? hn::Set(d_, initial[state]) : Arriving(Alpha(t - 1), state);
        sum = hn::Add(sum, value);
        Put(value, alpha, state);
      }
      // What is kept is alpha' over the sum of alpha, which holds it in range.
      const auto inverse = hn::Div(hn::Set(d_, 1), sum);
      Put(inverse, inverse_sums_.get(), t);
      for (int state = 0; state < op_.graph.states; ++state) {
        Put(hn::MulAdd(Get(alpha, state), inverse, hn::Set(d_, op_.leak * initial[state])), alpha,
            state);
      }
      for (int lane = 0; lane < count_; ++lane) {
        if (t <= Length(lane)) totals[lane] -= std::log(double{inverse_sums_[t * kWidth + lane]});
      }
    }
    for (int lane = 0; lane < count_; ++lane) {
      RowData(op_.out, first_ + lane)[0] = static_cast<float>(totals[lane] + std::log1p(op_.leak));
      RowData(op_.out, first_ + lane)[1] = 1;
    }
  }

  void Backward() {
    Values later = Allocate(op_.graph.states);
    Values beta = Allocate(op_.graph.states);
    const Values posteriors = Allocate(op_.in.cols());
    std::fill_n(beta.get(), int64_t{op_.graph.states} * kWidth, 0.0F);
    for (int t = longest_ - 1; t >= 0; --t) {
      std::swap(beta, later);
      AddLeak(t + 1, later.get());
      LoadLikelihoods(t);
      std::fill_n(posteriors.get(), int64_t{op_.in.cols()} * kWidth, 0.0F);
      StepBack(t, later.get(), beta.get(), posteriors.get());
      StorePosteriors(t, posteriors.get());
    }
    for (int lane = 0; lane < count_; ++lane) {
      const float* row = RowData(op_.posteriors, Row(lane, 0));
      RowData(op_.out, first_ + lane)[1] =
          SumOver(op_.in.cols(), [=](auto d, int col) HWY_ATTR { return hn::LoadU(d, row + col); });
    }
  }

  static constexpr int kWidth = hn::MaxLanes(Tag());

 private:
  using Values = hwy::AlignedFreeUniquePtr<float[]>;  // NOLINT(modernize-avoid-c-arrays)

  static Values Allocate(int64_t vectors) {
    Values values = hwy::AllocateAligned<float>(vectors * kWidth);
    if (!values) throw std::bad_alloc();
    return values;
  }
  static HWY_INLINE auto Get(const float* values, ptrdiff_t i) {
    return hn::Load(Tag(), values + i * kWidth);
  }
  static HWY_INLINE void Put(hn::Vec<Tag> value, float* values, ptrdiff_t i) {
    hn::Store(value, Tag(), values + i * kWidth);
  }

  [[nodiscard]] int Length(int lane) const {
    return lane < count_ ? starts_[lane + 1] - starts_[lane] : 0;
  }
  [[nodiscard]] int Longest() const {
    int longest = 0;
    for (int lane = 0; lane < count_; ++lane) longest = std::max(longest, Length(lane));
    return longest;
  }
  [[nodiscard]] int Row(int lane, int t) const {
    return Data<int>(op_.sequences.rows)[starts_[lane] + t];
  }
  [[nodiscard]] auto RowsAt(const CuSubMatrix& matrix, int t, std::span<float> past_the_end) const {
    std::array<float*, kWidth> rows;
    for (int lane = 0; lane < kWidth; ++lane)
      rows[lane] = t < Length(lane) ? RowData(matrix, Row(lane, t)) : past_the_end.data();
    return rows;
  }
  [[nodiscard]] float* Alpha(int t) const {
    return alphas_.get() + int64_t{t} * op_.graph.states * kWidth;
  }

  // A lane past the end of its sequence goes on with y = 0, which keeps it finite.
  void LoadLikelihoods(int t) {
    float* x = likelihoods_.get();
    const ptrdiff_t pdfs = op_.in.cols();
    const auto rows = RowsAt(op_.in, t, zeros_);
    for (ptrdiff_t pdf = 0; pdf < pdfs; ++pdf) {
      for (int lane = 0; lane < kWidth; ++lane) x[pdf * kWidth + lane] = rows[lane][pdf];
    }
    for (ptrdiff_t pdf = 0; pdf < pdfs; ++pdf)
      Put(hn::Exp(d_, WithinLimit(d_, Get(x, pdf))), x, pdf);
  }

  HWY_INLINE auto Arriving(const float* alpha, int state) const {
    const float* x = likelihoods_.get();
    auto sum = hn::Zero(d_);
    for (const GraphArc& arc : ArcsOf(op_.graph.entering, state, state + 1)) {
      sum =
          hn::MulAdd(hn::Mul(hn::Set(d_, arc.weight), Get(x, arc.pdf)), Get(alpha, arc.from), sum);
    }
    return sum;
  }

  // From beta' to beta. A lane is zero until its sequence's last frame, and starts there.
  void AddLeak(int t, float* beta) const {
    const float* initial = RowData(op_.initial);
    HWY_ALIGN std::array<float, kWidth> start{};
    for (int lane = 0; lane < count_; ++lane) {
      if (t == Length(lane)) start[lane] = inverse_sums_[t * kWidth + lane];
    }
    auto sum = hn::Zero(d_);
    for (int state = 0; state < op_.graph.states; ++state) {
      sum = hn::MulAdd(hn::Set(d_, initial[state]), Get(beta, state), sum);
    }
    const auto leak = hn::MulAdd(hn::Set(d_, op_.leak), sum, Get(start.data(), 0));
    for (int state = 0; state < op_.graph.states; ++state) {
      Put(hn::Add(Get(beta, state), leak), beta, state);
    }
  }

  void StepBack(int t, const float* later, float* beta, float* posteriors) const {
    const float* x = likelihoods_.get();
    const auto inverse = Get(inverse_sums_.get(), t);
    for (int state = 0; state < op_.graph.states; ++state) {
      const auto alpha = Get(Alpha(t), state);
      auto sum = hn::Zero(d_);
      for (const GraphArc& arc : ArcsOf(op_.graph.leaving, state, state + 1)) {
        const ptrdiff_t pdf = arc.pdf;
        const auto onward =
            hn::Mul(hn::Mul(hn::Set(d_, arc.weight), Get(x, pdf)), Get(later, arc.to));
        sum = hn::Add(sum, onward);
        Put(hn::MulAdd(alpha, onward, Get(posteriors, pdf)), posteriors, pdf);
      }
      Put(hn::Mul(sum, inverse), beta, state);
    }
  }

  void StorePosteriors(int t, const float* posteriors) {
    const auto rows = RowsAt(op_.posteriors, t, unwanted_);
    for (ptrdiff_t pdf = 0, pdfs = op_.in.cols(); pdf < pdfs; ++pdf) {
      for (int lane = 0; lane < kWidth; ++lane) rows[lane][pdf] = posteriors[pdf * kWidth + lane];
    }
  }

  const op::LeakyForwardBackward& op_;
  Tag d_;
  int first_;
  int count_;
  const int* starts_;
  int longest_;
  Values alphas_;
  Values inverse_sums_;
  Values likelihoods_;
  std::vector<float> zeros_;
  std::vector<float> unwanted_;
};

template <class Tag>
void RunInLanes(const op::LeakyForwardBackward& op, const Threads& threads) {
  constexpr int kWidth = LeakyLanes<Tag>::kWidth;
  const int64_t cost = int64_t{op.graph.states} * op.sequences.frames / op.sequences.count;
  threads.Split(op.sequences.count, kWidth, cost, [&](int begin, int end) HWY_ATTR {
    for (int first = begin; first < end; first += kWidth) {
      LeakyLanes<Tag> lanes(op, first);
      lanes.Forward();
      if (!op.posteriors.empty()) lanes.Backward();
    }
  });
}

inline void Run(const op::LeakyForwardBackward& op, const Threads& threads) {
  // A lone sequence is often a whole recording, for which idle lanes would cost much memory.
  op.sequences.count == 1 ? RunInLanes<Single>(op, threads)
                          : RunInLanes<hn::CappedTag<float, 16>>(op, threads);
}
