// What NVIDIA's real libraries can confirm without a GPU.
#include <curand.h>
#include <gtest/gtest.h>

#include "base/random.h"

#ifdef JEBENA_HAVE_CUDNN
#include "cudamatrix/cuda/cudnn/cudnn-api.h"
#endif

namespace jebena {
namespace {

// More than the 4 x 65536 values after which cuRAND's counter carries.
TEST(Curand, GivesTheNumbersOfOurPhilox) {
  for (const uint64_t seed : {uint64_t{0}, DeriveSeed(1, "a seed that fills both words")}) {
    curandGenerator_t generator = nullptr;
    ASSERT_EQ(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10), 0);
    ASSERT_EQ(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_LEGACY), 0);
    ASSERT_EQ(curandSetPseudoRandomGeneratorSeed(generator, seed), 0);
    std::vector<float> values(600'001);
    ASSERT_EQ(curandGenerateUniform(generator, values.data(), values.size()), 0);
    ASSERT_EQ(curandDestroyGenerator(generator), 0);
    Random random(seed);
    for (size_t i = 0; i < values.size(); ++i) ASSERT_EQ(random.Uniform(), values[i]) << i;
  }
}

#ifdef JEBENA_HAVE_CUDNN

TEST(Cudnn, SeesAPackedMatrixAndKeepsABitPerElement) {
  for (const auto& [rows, cols] : {std::pair(1, 1), {3, 3}, {25, 40}, {302, 171}}) {
    const cuda::TensorDescriptor tensor = cuda::DescribePacked(rows, cols);
    size_t bytes = 0;
    ASSERT_EQ(cudnnGetTensorSizeInBytes(tensor.get(), &bytes), 0);
    EXPECT_EQ(bytes, sizeof(float) * rows * cols);
    ASSERT_EQ(cudnnDropoutGetReserveSpaceSize(tensor.get(), &bytes), 0);
    EXPECT_GE(8 * bytes, rows * cols);
    EXPECT_LT(8 * bytes, rows * cols + 1024);
  }
}

TEST(Cudnn, RefusesAShapeInWordsOfItsOwn) {
  try {
    cuda::DescribePacked(-1, 3);
    FAIL();
  } catch (const Error& error) {
    EXPECT_TRUE(std::string_view(error.what())
                    .starts_with("CUDA: cannot describe a tensor: cuDNN: CUDNN_STATUS_BAD_PARAM"))
        << error.what();
  }
}

#endif

}  // namespace
}  // namespace jebena
