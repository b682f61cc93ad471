// Acoustic models of the sizes that Kaldi's LF-MMI recipes use for a thousand hours.
#pragma once

#include <string_view>

#include "base/options.h"
#include "nnet/network/network.h"
#include "train/trainer.h"

namespace jebena {

inline constexpr int kFeatures = 40;
inline constexpr int kSubsampling = 3;

struct Shape {
  void Bind(Options& options);

  int dim = 1536;
  int bottleneck = 160;
  int layers = 17;
  int outputs = 6024;
  int sequences = 128;
  int frames = 150;
};

inline constexpr const char* kNetworkNames = "tdnn-f, tdnn-lstm, cnn-tdnn or conformer";

// Each has the outputs `output` and `output-xent`.
Network ProductionNetwork(std::string_view name, const Shape& shape);
TrainerOptions TrainerOptionsFor(std::string_view name);

}  // namespace jebena
