#include "cudamatrix/cuda/generator.h"

#include "cudamatrix/scratch.h"

namespace jebena::cuda {

Generator::Generator(Stream& stream)
    : stream_(stream),
      generator_(Create<decltype(generator_)>("start cuRAND", curandCreateGenerator,
                                              CURAND_RNG_PSEUDO_PHILOX4_32_10)) {
  // The only order that no release may change.
  Check(curandSetGeneratorOrdering(generator_.get(), CURAND_ORDERING_PSEUDO_LEGACY),
        "start cuRAND");
}

void Generator::Run(const op::RandomUniform& op, Backend& backend) {
  constexpr std::string_view kWhat = "draw random numbers";
  Scratch scratch(backend);
  const CuSubMatrix values = scratch.Packed(op.out.rows(), op.out.cols());
  Check(curandSetStream(generator_.get(), stream_.Flushed()), kWhat);
  Check(curandSetPseudoRandomGeneratorSeed(generator_.get(), op.seed), kWhat);
  Check(curandSetGeneratorOffset(generator_.get(), 0), kWhat);
  Check(curandGenerateUniform(generator_.get(), AddressOf(values), Area(values)), kWhat);
  backend.Run(op::Copy(op.out, values));
}

}  // namespace jebena::cuda
