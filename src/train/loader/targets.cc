#include "train/loader/targets.h"

#include "examples/example-mask.h"

namespace jebena {

void LoadedDraw::AppendInput(std::vector<ExampleIo>& ios, const Context& context, int shift) const {
  const FrameChunk& chunk = draw.chunk;
  AppendFrames(ios, *input.features, FrameMask(input.features->rows()),
               chunk.first_frame - context.left - shift,
               context.left + chunk.frames + context.right, -context.left);
  if (input.ivector.empty()) return;
  ios.push_back(MakeIo("ivector", GeneralMatrix(Matrix(1, Size(input.ivector), input.ivector))));
}

}  // namespace jebena
