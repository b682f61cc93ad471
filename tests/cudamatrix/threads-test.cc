#include "cudamatrix/cpu/threads.h"

#include <gtest/gtest.h>

#include <new>

namespace jebena::cpu {
namespace {

TEST(Threads, AnExceptionOfAnyThreadReachesTheCaller) {
  constexpr int kCostly = 1 << 20;
  const auto fail_in_the_second_part = [](int begin, int /*end*/) {
    if (begin > 0) throw std::bad_alloc();
  };
  EXPECT_THROW(Threads(2).Split(2, 1, kCostly, fail_in_the_second_part), std::bad_alloc);
}

}  // namespace
}  // namespace jebena::cpu
