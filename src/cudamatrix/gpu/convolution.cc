#include "cudamatrix/gpu/convolution.h"

#include "cudamatrix/scratch.h"

namespace jebena::gpu {

void Enqueue(Launcher& gpu, const op::AddConvolutionGradient& op) {
  constexpr int kMostPatchValues = 1 << 26;
  GpuBackend& backend = gpu.backend();
  const op::ConvolutionShape& shape = op.shape;
  const std::optional<int> spacing = shape.Spacing();
  if (!spacing) return op.Decompose(backend);

  const int heights = op.y_deriv.cols() / shape.filters_out;
  const int most_rows = std::max(kMostPatchValues / heights / op.out.cols(), 1);
  for (int first = 0; first < op.x.rows(); first += most_rows) {
    const int rows = std::min(most_rows, op.x.rows() - first);
    Scratch scratch(backend);
    const CuSubMatrix patches = scratch.Matrix(rows * heights, op.out.cols());
    const int width = shape.filters_in % 4 == 0 ? 4 : 1;
    const Grid grid{patches.rows(), patches.cols(),
                    CeilDivide(patches.rows() * (patches.cols() / width), kThreads)};
    gpu.Kernel("unfold_heights", grid, Operand(patches), Operand(op.x.Rows(first, rows)), width,
               heights, shape.filters_in, shape.step, shape.offsets.front(), *spacing);

    CuSubMatrix deriv = op.y_deriv.Rows(first, rows);
    if (deriv.stride() != deriv.cols()) {
      const CuSubMatrix packed = scratch.Packed(rows, deriv.cols());
      backend.Run(op::Copy(packed, std::exchange(deriv, packed)));
    }
    const CuSubMatrix pixels(deriv.buffer(), deriv.offset(), rows * heights, shape.filters_out,
                             shape.filters_out);
    backend.Run(op::Gemm{op.out, pixels, patches, Transpose::kLeft, 1, WriteMode::kAccumulate,
                         op.precision});
  }
}

}  // namespace jebena::gpu
