#include "cudamatrix/ops/random.h"

#include "cudamatrix/backend.h"

namespace jebena::op {

void RandomUniform::Decompose(Backend& backend) const {
  backend.Run(RandomMask{.out = out, .seed = seed, .slope = 1});
}

void Dropout::Decompose(Backend& backend) const {
  backend.Run(RandomMask{memo, seed, proportion, 1});
  backend.Run(MultiplyAdd(out, in, memo));
}

void DropoutBackward::Decompose(Backend& backend) const { backend.Run(MultiplyAdd(out, in, memo)); }

}  // namespace jebena::op
