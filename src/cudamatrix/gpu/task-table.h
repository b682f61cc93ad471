// The table that a kernel of kernels/tasks.cl reads, which has the same two structs.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cudamatrix/ops/functor.h"

namespace jebena::gpu {

struct TaskView {
  int64_t buffer = 0;  // Its number in the table.
  int64_t offset = 0;
  int32_t stride = -1;
  int32_t rows = 0;
  int32_t cols = 0;
  int32_t is_bf16 = 0;
};

struct TaskEntry {
  int32_t first_group = 0;
  int32_t functor = 0;
  int32_t second_functor = 0;
  int32_t accumulate = 0;
  int32_t span = 0;
  int32_t transpose = 0;
  float scale = 0;
  int32_t burst = 0;
  std::array<TaskView, 1 + Operands::kMost> views;  // The result first.
};

struct TaskTable {
  std::vector<TaskEntry> entries;
  std::vector<Buffer*> buffers;
  int64_t groups = 0;
  int64_t bytes = 0;
};

}  // namespace jebena::gpu
