// With a group's columns of one sequence packed, frame after frame, the patches of a convolution
// are overlapping rows of that memory. So it is a GEMM without im2col.

inline void ConvolveGroup(const op::GroupedConvolution& op, int group) {
  constexpr int kFloatsPerBlock = 6 << 10;  // Of the weights: half of the first-level cache.
  const op::SequenceRows sequences{op.taps.sequences};
  const int frames = sequences.Frames(op.x);
  const int width = op.x.cols() / op.groups;
  const int cols = op.out.cols() / op.groups;
  const auto own = [&](const CuSubMatrix& matrix) {
    return matrix.ColumnBlocks(op.groups).Item(group);
  };

  const int padded_frames = frames + op.taps.count;
  const LocalMatrix memory(sequences.count, padded_frames * width);
  const LocalMatrix sums(sequences.count * frames, cols);
  const auto input_of = [&](int n) { return Strided{memory.view().Row(n), width}; };
  for (int n = 0; n < sequences.count; ++n) {
    CopyRows(input_of(n).From(op.taps.left, 0), Strided::Of(own(sequences.Of(op.x, n))), frames,
             width);
  }
  CopyRows(sums.view(), {RowData(own(op.bias)), 0}, sequences.count * frames, cols);

  const int taps_per_block = std::max(kFloatsPerBlock / width / cols, 1);
  const LocalMatrix weights(taps_per_block * width, cols);
  for (int tap = 0; tap < op.taps.count; tap += taps_per_block) {
    const int taps = std::min(taps_per_block, op.taps.count - tap);
    // At other frames these taps meet only zeros.
    const int first = std::max(op.taps.left - (tap + taps - 1), 0);
    const int end = std::min(frames + op.taps.left - tap, frames);
    if (first >= end) continue;
    CopyRows(weights.view(), Strided::Of(own(op.weights)).From(tap * width, 0), taps * width, cols);
    for (int n = 0; n < sequences.count; ++n) {
      MultiplyLocal(sums.view().From(n * frames + first, 0), nullptr,
                    input_of(n).From(first + tap, 0), weights.view(),
                    {end - first, cols, taps * width});
    }
  }
  for (int n = 0; n < sequences.count; ++n) {
    CopyRows(Strided::Of(own(sequences.Of(op.out, n))), sums.view().From(n * frames, 0), frames,
             cols);
  }
}

inline void Run(const op::GroupedConvolution& op, const Threads& threads) {
  const auto cost = static_cast<int64_t>(Area(op.out) / op.groups) * op.weights.rows() / kLanes;
  threads.Split(op.groups, 1, cost, [&](int begin, int end) HWY_ATTR {
    for (int group = begin; group < end; ++group) ConvolveGroup(op, group);
  });
}
