// Most faults of a parser hide behind one extreme number, which changes of single bytes seldom
// spell. So some mutations put such a number in the place of another, in text or in binary form.
#include <algorithm>
#include <cstring>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "base/limits.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t capacity);

namespace jebena::fuzz {
namespace {

constexpr int kLargest = std::numeric_limits<int>::max();
constexpr int kIntegers[] = {0,
                             1,
                             2,
                             3,
                             -1,
                             -2,
                             1 << 16,
                             kMaxDim,
                             kMaxTime,
                             -kMaxTime,
                             kMaxTime * 4,
                             -kLargest,
                             kLargest,
                             -kLargest - 1};
constexpr const char* kReals[] = {"nan", "inf", "-inf", "3e38", "-3e38", "1e-44", "0.5"};

// In binary form, a number follows the byte that gives its size.
constexpr char kSizeByte = sizeof(int);

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

void ReplaceNumber(std::string& input, std::minstd_rand& random) {
  const auto any_of = [&](const auto& values) { return values[random() % std::size(values)]; };
  std::vector<size_t> starts;
  for (size_t i = 1; i < input.size(); ++i) {
    if (input[i - 1] == kSizeByte || (IsDigit(input[i]) && !IsDigit(input[i - 1]))) {
      starts.push_back(i);
    }
  }
  if (starts.empty()) return;
  const size_t start = any_of(starts);
  const int integer = any_of(kIntegers);
  if (input[start - 1] == kSizeByte) {
    input.replace(start, sizeof(integer), reinterpret_cast<const char*>(&integer), sizeof(integer));
  } else {
    input.replace(start, input.find_first_not_of("0123456789.", start) - start,
                  random() % 4 == 0 ? any_of(kReals) : std::to_string(integer));
  }
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t capacity, unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, capacity);
  std::string input(data, size);
  ReplaceNumber(input, random);
  return input.copy(data, capacity);
}

}  // namespace jebena::fuzz
