// The numerator of chain training.

template <class Tag>
HWY_INLINE auto WithinLimit(Tag d, hn::Vec<Tag> y) {
  return hn::Min(hn::Max(y, hn::Set(d, -op::kChainOutputLimit)), hn::Set(d, op::kChainOutputLimit));
}

// The forward pass is in the log domain, and records each arc's fraction of what arrives in its
// state. The backward pass then only distributes probability by those fractions, so none is lost to
// rounding.
class PathSums {
 public:
  explicit PathSums(const op::ForwardBackward& op) : op_(op) {}

  void Run(int sequence) {
    const int* starts = Data<int>(op_.sequences.starts) + sequence;
    const GraphLayer* layers = Data<GraphLayer>(op_.layers) + starts[0] + sequence;
    const int* rows = Data<int>(op_.sequences.rows) + starts[0];
    const int frames = starts[1] - starts[0];

    const int interval = CheckpointInterval(layers, frames);
    const auto advance = [&](int t)
                             HWY_ATTR { return Advance(layers + t, RowData(op_.in, rows[t])); };

    std::vector<std::vector<float>> checkpoints;
    fractions_.clear();
    values_.assign(Width(layers[0]), kNothing);
    values_[0] = 0;
    double total = 0;
    for (int t = 0; t < frames; ++t) {
      if (t % interval == 0) {
        if (t + interval < frames) checkpoints.push_back(values_);
        fractions_.clear();
      }
      total += advance(t);
    }
    total += End(layers[frames]);
    *RowData(op_.out, sequence) = static_cast<float>(total);
    if (op_.posteriors.empty() || !std::isfinite(total)) return;
    for (int t = frames - 1; t >= 0; --t) {
      StepBack(layers + t, RowData(op_.posteriors, rows[t]));
      if (t % interval != 0 || t == 0) continue;
      std::vector<float> occupancies = std::exchange(values_, std::move(checkpoints.back()));
      checkpoints.pop_back();
      for (int again = t - interval; again < t; ++again) advance(again);
      values_ = std::move(occupancies);
    }
  }

 private:
  static constexpr float kNothing = -std::numeric_limits<float>::infinity();
  static constexpr float kLeast = std::numeric_limits<float>::lowest();  // Subtracts without NaN.

  static int Width(const GraphLayer& layer) { return layer.end_state - layer.first_state; }

  // After so many frames, layers share their values. If none do, it is all the frames.
  static int CheckpointInterval(const GraphLayer* layers, int frames) {
    int interval = 1;
    while (interval < frames && layers[interval + 1].first_value != layers[1].first_value)
      ++interval;
    return interval;
  }

  static void Exponentiate(std::span<float> values) {
    const auto exp = [](auto d, auto x) HWY_ATTR {
      return hn::IfThenZeroElse(hn::Lt(x, hn::Set(d, -80)),
                                hn::Exp(d, hn::Max(x, hn::Set(d, -80))));
    };
    Map(values.data(), Size(values), exp, values.data());
  }

  // Moves the logs of alpha on by a frame. Returns what it took off them to keep them near 0.
  float Advance(const GraphLayer* layer, const float* y) {
    const GraphLayer& next = layer[1];
    const std::span<const GraphArc> arcs =
        ArcsOf(op_.graph.entering, next.first_state, next.end_state);
    fractions_.resize(fractions_.size() + arcs.size());
    const std::span<float> fractions = std::span(fractions_).last(arcs.size());
    const auto state_of = [&](int a) { return arcs[a].to - next.first_state; };

    others_.assign(Width(next), kLeast);
    for (int a = 0; a < Size(arcs); ++a) {
      fractions[a] = values_[arcs[a].from - layer->first_state] + (arcs[a].weight + y[arcs[a].pdf]);
      others_[state_of(a)] = std::max(others_[state_of(a)], fractions[a]);
    }
    for (int a = 0; a < Size(arcs); ++a) fractions[a] -= others_[state_of(a)];
    Exponentiate(fractions);
    values_.assign(Width(next), 0);
    for (int a = 0; a < Size(arcs); ++a) values_[state_of(a)] += fractions[a];
    // A sum is 0, or at least the 1 of its best arc.
    for (int a = 0; a < Size(arcs); ++a) fractions[a] /= std::max(values_[state_of(a)], 1.0F);

    const float shift = Maximum(others_.data(), Width(next));
    const auto log_sum = [shift](auto d, auto sum, auto best) HWY_ATTR {
      return hn::IfThenElse(hn::Eq(sum, hn::Zero(d)), hn::Set(d, kNothing),
                            hn::Add(hn::Sub(best, hn::Set(d, shift)), hn::Log(d, sum)));
    };
    Map(values_.data(), Width(next), log_sum, values_.data(), others_.data());
    return shift;
  }

  // Turns the logs of alpha into the probabilities of ending in each state. Returns their scale.
  double End(const GraphLayer& last) {
    const float* final_weights = RowData(op_.final_weights) + last.first_state;
    for (int i = 0; i < Width(last); ++i) values_[i] += final_weights[i];
    const float best = std::max(Maximum(values_.data(), Width(last)), kLeast);
    for (float& value : values_) value -= best;
    Exponentiate(values_);
    const float sum = std::accumulate(values_.begin(), values_.end(), 0.0F);
    for (float& value : values_) value /= sum;
    return best + std::log(double{sum});
  }

  // Moves those probabilities back by a frame.
  void StepBack(const GraphLayer* layer, float* posteriors) {
    const GraphLayer& next = layer[1];
    const std::span<const GraphArc> arcs =
        ArcsOf(op_.graph.entering, next.first_state, next.end_state);
    const std::span<const float> fractions = std::span(fractions_).last(arcs.size());
    others_.assign(Width(*layer), 0);
    for (int a = 0; a < Size(arcs); ++a) {
      const float flow = fractions[a] * values_[arcs[a].to - next.first_state];
      others_[arcs[a].from - layer->first_state] += flow;
      posteriors[arcs[a].pdf] += flow;
    }
    std::swap(values_, others_);
    fractions_.resize(fractions_.size() - arcs.size());
  }

  const op::ForwardBackward& op_;
  std::vector<float> fractions_;  // Of the arcs of each frame since the last checkpoint.
  // Per state of a layer.
  std::vector<float> values_;
  std::vector<float> others_;
};

inline void Run(const op::ForwardBackward& op, const Threads& threads) {
  constexpr int64_t kCostPerValue = 16;
  threads.Split(op.sequences.count, 1, kCostPerValue * op.values / op.sequences.count,
                [&](int begin, int end) HWY_ATTR {
                  PathSums sums(op);
                  for (int sequence = begin; sequence < end; ++sequence) sums.Run(sequence);
                });
}
