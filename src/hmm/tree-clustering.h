// Grows a phonetic decision tree (Young, Odell and Woodland, HLT 1994). Each phone starts
// with one leaf for each pdf class. The leaf whose best question gains the most likelihood is then
// split, over and over. The questions come from clustering the phones, so any language will do.
#pragma once

#include "hmm/tree-stats.h"
#include "hmm/tree.h"

namespace jebena {

struct ClusteringOptions {
  int max_leaves = 500;  // With no more than it starts with, the tree is one of monophones.
  int min_count = 50;    // Of frames on each side of a split.
};

Tree ClusterTree(const TreeStats& stats, const Topology& topology,
                 const ClusteringOptions& options);

}  // namespace jebena
