// Spliced products as sums of plain ones.
#pragma once

#include "cudamatrix/backend.h"

namespace jebena {

void RunTileByTile(Backend& backend, const op::SplicedProduct& op);
void RunTileByTile(Backend& backend, const op::SplicedBackward& op);
void RunTileByTile(Backend& backend, const op::AddSplicedGradient& op);

}  // namespace jebena
