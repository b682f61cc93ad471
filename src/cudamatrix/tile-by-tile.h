// TDNN GEMMs as sums of plain ones.
#pragma once

#include "cudamatrix/backend.h"

namespace jebena {

void RunTileByTile(Backend& backend, const op::TdnnGemm& op);
void RunTileByTile(Backend& backend, const op::TdnnGemmBackward& op);
void RunTileByTile(Backend& backend, const op::TdnnGemmGradient& op);

}  // namespace jebena
