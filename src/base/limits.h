// The largest input that Jebena accepts. docs/errors.md lists these for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace jebena {

inline constexpr int kMaxDim = 1 << 24;  // Of a node, and the columns of a matrix.
inline constexpr int64_t kMaxParameters = int64_t{1} << 32;
inline constexpr int kMaxDescriptorDepth = 1000;
inline constexpr int kMaxTime = 1 << 28;  // Of |t|, |x| and offsets, so that sums cannot overflow.
inline constexpr size_t kMaxTokenBytes = 4096;
inline constexpr size_t kMaxLineBytes = size_t{1} << 20;

}  // namespace jebena
