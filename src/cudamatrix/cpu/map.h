// The map and the reductions over functors, with this processor's best instruction set.
#pragma once

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/ops/map.h"

namespace jebena::cpu {

void RunMap(const op::Map& op, const Threads& threads);
void RunRowSums(const op::RowSums& op, const Threads& threads);
void RunColumnSums(const op::ColumnSums& op, const Threads& threads);

}  // namespace jebena::cpu
