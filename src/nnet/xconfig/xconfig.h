// xconfig is the layer language of Kaldi's recipes. Each line is a layer, which expands into the
// statements of a plain config. They keep the layer's place, so later errors name its line too.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "nnet/network/config.h"

namespace jebena {

struct Expansion {
  // A matrix that the statements read, and that the layer itself works out.
  struct MatrixFile {
    std::string name;
    Matrix values;
    std::string place;
  };

  Config final;
  // A fixed-affine-layer's matrix is estimated later. Here it is random, so that the network can be
  // built before that.
  Config reference;
  // The network whose output that matrix is estimated from. Without one it has no output node.
  Config initial;
  std::vector<MatrixFile> matrices;
};

// The layers may read and redefine the nodes of `existing`.
Expansion ExpandXconfig(const Config& xconfig, const Network& existing);

void WriteMatrices(const Expansion& expansion);

// Like ApplyConfig, for a file in either language; its first statement tells which.
void ApplyConfigOrXconfig(Network& network, std::string_view name, uint64_t seed);

}  // namespace jebena
