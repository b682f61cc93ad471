// Training graphs as targets, for LF-MMI on whole utterances. `folder` has den.fst,
// normalization.fst, and 0.mdl with the graphs' transition ids.
#pragma once

#include <memory>
#include <string>

#include "chain/objective/chain-objective.h"
#include "train/loader/targets.h"

namespace jebena {

// Whole utterances, each with the Supervision that the index has for it.
ChainExample WithStoredSupervision(std::span<const LoadedDraw> loaded, const Context& context,
                                   int subsampling);

// It stores each graph composed with normalization.fst, which takes longer than a clip's features.
std::unique_ptr<TargetIndexer> MakeFlatStartIndexer(const std::string& folder, int subsampling,
                                                    const std::string& table);

// The network must outlive the result.
std::unique_ptr<Targets> MakeFlatStartTargets(Backend& backend, const Network& network,
                                              const std::string& folder, int subsampling,
                                              const ChainOptions& options);

}  // namespace jebena
