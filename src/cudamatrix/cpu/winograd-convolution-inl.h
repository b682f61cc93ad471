// Winograd's algorithm along time, for convolutions over two or three frames. It is that of the
// TDNN GEMMs, with a convolution along the height in the place of each GEMM.

// The frames as taps, if they are alike, and wide enough to pay for the transforms.
inline std::optional<TapSet> TapsOf(CuTiledMatrix tiles, op::FrameShapes frames) {
  constexpr int kLeastFilters = 16;
  const std::vector<TapSet> sets = TapSetsOf(tiles);
  const op::ConvolutionShape& shape = frames.front();
  const auto is_alike = [&](const op::ConvolutionShape& other) {
    return other.step == shape.step && std::ranges::equal(other.offsets, shape.offsets);
  };
  if (sets.size() != 1 || sets.front().taps != Size(frames) ||
      !std::ranges::all_of(frames, is_alike) ||
      std::min(shape.filters_in, shape.filters_out) < kLeastFilters) {
    return std::nullopt;
  }
  return sets.front();
}

// The transforms of whole rows. Each output is a row of its own matrix in a stack.
class RowTransforms {
 public:
  RowTransforms(const Scheme& scheme, int most_cols) : scheme_(scheme), zeros_(most_cols) {}

  [[nodiscard]] const float* zeros() const { return zeros_.data(); }

  template <Stage kStage, class Byte>
  void Run(const std::array<Byte*, Scheme::kMost>& in, int cols, const MatrixStack& out,
           int row) const {
    Rows rows{};
    for (int i = 0; i < Scheme::kMost; ++i)
      rows[i] = in[i] == nullptr ? zeros() : reinterpret_cast<const float*>(in[i]);
    WithScheme(scheme_, [&](auto scheme) HWY_ATTR {
      Transform<scheme, kStage>::Run(rows, cols, IntoRows{out[0].Row(row), out.step()});
    });
  }

  // A matrix for each product.
  [[nodiscard]] MatrixStack OfTaps(const CuSubMatrix& weights) const {
    const int width = weights.cols() / scheme_.taps;
    MatrixStack products(scheme_.products, weights.rows(), width);
    for (int row = 0; row < weights.rows(); ++row) {
      Rows taps{};
      for (int tap = 0; tap < scheme_.taps; ++tap)
        taps[tap] = RowData(weights, row) + ptrdiff_t{tap} * width;
      Run<Stage::kTaps>(taps, width, products, row);
    }
    return products;
  }

  // The results start from `start`, unless they accumulate.
  void Finish(const Group& group, const MatrixStack& products, int row, int cols,
              const float* start) const {
    Rows in{};
    Rows addends{};
    std::array<float*, Scheme::kMost> results{};
    for (int i = 0; i < scheme_.products; ++i) {
      in[i] = products[i].Row(row);
      // What nobody wants replaces a product, which has been read by then.
      results[i] = group.results[i] != nullptr ? reinterpret_cast<float*>(group.results[i])
                                               : products[i].Row(row);
      addends[i] = group.accumulates[i] ? results[i] : start;
    }
    WithScheme(scheme_, [&](auto scheme) HWY_ATTR {
      Transform<scheme, Stage::kResults>::Run(
          in, cols, [=](auto d, int r, int col, auto value) HWY_ATTR {
            hn::StoreU(hn::Add(value, hn::LoadU(d, addends[r] + col)), d, results[r] + col);
          });
    });
  }

 private:
  const Scheme& scheme_;
  std::vector<float> zeros_;
};

// `start` is a row of the results.
inline void ConvolveGroups(const Groups& grouped, const RowTransforms& transforms, int source_cols,
                           const HeightConvolution& convolution, const MatrixStack& weights,
                           const float* start, const Threads& threads) {
  const int products = grouped.scheme->products;
  const int band = convolution.band();
  const int cols = convolution.cols();
  const int64_t cost = int64_t{products} * cols * convolution.filters();
  threads.Split(Size(grouped.groups), band, cost, [&](int begin, int end) HWY_ATTR {
    const MatrixStack sources(products, band, source_cols);
    const MatrixStack sums(products, band, cols);
    Prefetcher prefetcher;
    for (int top = begin; top < end; top += band) {
      const auto rest = std::span(grouped.groups).first(end).subspan(top);
      const auto now = rest.first(std::min(band, Size(rest)));
      prefetcher.Clear();
      for (int g = 0; g < Size(now); ++g) {
        transforms.Run<Stage::kSources>(now[g].sources, source_cols, sources, g);
        for (const std::byte* row : now[g].results)
          prefetcher.Add(row, ElementType::kFloat32, 0, cols);
      }
      for (int g = band; g < std::min(2 * band, Size(rest)); ++g) {
        for (const std::byte* row : rest[g].sources)
          prefetcher.Add(row, ElementType::kFloat32, 0, source_cols);
      }
      prefetcher.DivideRest(0, products * cols / convolution.filters());
      for (int p = 0; p < products; ++p)
        convolution.Apply(sums[p], sources[p], Size(now), weights[p], transforms.zeros(),
                          prefetcher);
      for (int g = 0; g < Size(now); ++g) transforms.Finish(now[g], sums, g, cols, start);
    }
  });
}

inline bool Run(const op::Convolve2d& op, const Threads& threads) {
  const std::optional<TapSet> set = TapsOf(op.x, op.frames);
  if (!set) return false;
  const Groups grouped = GroupReaders(*set, op.out, WriteMode::kOverwrite, Grouping::kCheapest);
  if (grouped.scheme->results() == 1) return false;
  const RowTransforms transforms(*grouped.scheme, std::max(set->width, op.out.cols()));
  const int filters = op.weights.rows();
  const int width = op.weights.cols() / set->taps;
  const MatrixStack by_filter = transforms.OfTaps(op.weights);
  const MatrixStack weights(grouped.scheme->products, width, filters);
  for (int p = 0; p < grouped.scheme->products; ++p) {
    TransposeInto(weights[p].data, weights[p].stride, by_filter[p].data, by_filter[p].stride,
                  filters, width);
  }
  std::vector<float> bias(op.out.cols());
  for (int col = 0; col < op.out.cols(); col += filters)
    std::copy_n(RowData(op.bias), filters, &bias[col]);
  ConvolveGroups(
      grouped, transforms, set->width,
      HeightConvolution::Forward(op.frames.front(), set->width, op.out.cols(), weights[0].stride),
      weights, bias.data(), threads);
  return true;
}

inline bool Run(const op::Convolve2dBackward& op, const Threads& threads) {
  const std::optional<TapSet> set = TapsOf(op.x_deriv, op.frames);
  const std::optional<Groups> grouped =
      set ? GroupWriters(*set, op.y_deriv, Grouping::kCheapest) : std::nullopt;
  if (!set || !grouped || grouped->scheme->results() == 1) return false;
  const RowTransforms transforms(*grouped->scheme, std::max(set->width, op.y_deriv.cols()));
  ConvolveGroups(*grouped, transforms, op.y_deriv.cols(),
                 HeightConvolution::Backward(op.frames.front(), set->width, op.y_deriv.cols()),
                 transforms.OfTaps(op.weights), transforms.zeros(), threads);
  return true;
}

inline bool Run(const op::Convolve2dGradient& op, const Threads& threads) {
  const std::optional<TapSet> set = TapsOf(op.x, op.frames);
  if (!set) return false;
  const Groups grouped =
      GroupReaders(*set, op.y_deriv, WriteMode::kAccumulate, Grouping::kCheapest);
  const Scheme& scheme = *grouped.scheme;
  if (scheme.results() == 1) return false;
  const int x_cols = set->width;
  const int y_cols = op.y_deriv.cols();
  const int width = op.out.cols() / scheme.taps;
  const RowTransforms transforms(scheme, std::max(x_cols, y_cols));
  const auto add = [&](int begin, int end) HWY_ATTR {
    constexpr int kBand = FilterGradient::kBand;
    const FilterGradient gradient(op.frames.front(), x_cols, y_cols, begin, end - begin);
    const MatrixStack sums = gradient.ZeroSums(scheme.products);
    const MatrixStack x(scheme.products, kBand, x_cols);
    const MatrixStack y_deriv(scheme.products, kBand, y_cols);
    for (int top = 0; top < Size(grouped.groups); top += kBand) {
      const int rows = std::min(kBand, Size(grouped.groups) - top);
      for (int g = 0; g < rows; ++g) {
        const Group& group = grouped.groups[top + g];
        transforms.Run<Stage::kSources>(group.sources, x_cols, x, g);
        transforms.Run<Stage::kResultsBackward>(group.results, y_cols, y_deriv, g);
      }
      for (int p = 0; p < scheme.products; ++p) gradient.AddBand(sums[p], x[p], y_deriv[p], rows);
    }
    const MatrixStack taps(scheme.taps, width, end - begin);
    for (int row = 0; row < width; ++row) {
      Rows products{};
      for (int p = 0; p < scheme.products; ++p) products[p] = sums[p].Row(row);
      transforms.Run<Stage::kTapsBackward>(products, end - begin, taps, row);
    }
    for (int tap = 0; tap < scheme.taps; ++tap)
      gradient.AddTo(op.out.Cols(tap * width, width), taps[tap]);
  };
  threads.Split(op.out.rows(), FilterGradient::kFilterGrain, int64_t{op.y_deriv.rows()} * x_cols,
                add);
  return true;
}
