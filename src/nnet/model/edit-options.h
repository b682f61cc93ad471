// The changes that nnet-copy and nnet-am-copy make on the way.
#pragma once

#include <string>

#include "base/options.h"
#include "nnet/network/network.h"

namespace jebena {

struct EditOptions {
  // Kaldi's two programs differ in this.
  enum class Scaling { kBeforeEdits, kAfterEdits };

  void Bind(Options& options);
  void ApplyTo(Network& network) const;

  Scaling scaling = Scaling::kBeforeEdits;
  std::string config;
  float learning_rate = -1;
  float scale = 1;
  std::string edit_file;
  std::string edits;
  bool for_test = false;
  int srand = 0;
};

}  // namespace jebena
