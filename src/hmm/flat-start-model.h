// The model file that goes with a new tree.
#pragma once

#include <string_view>

#include "hmm/topology.h"
#include "hmm/tree.h"

namespace jebena {

// Writes the tree, and its transition model followed by one Gaussian of `dim` dimensions per pdf.
// No program of Jebena's reads those, but they make the file a model to Kaldi's.
void WriteFlatStart(const Tree& tree, const Topology& topology, int dim,
                    std::string_view model_name, std::string_view tree_name, Encoding encoding);

}  // namespace jebena
