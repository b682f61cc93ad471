// A network as an ONNX model that computes what nnet-compute does for an utterance in one chunk.
#pragma once

#include <string>

#include "base/options.h"
#include "feat/feature-config.h"
#include "nnet/network/network.h"

namespace jebena::exporting {

struct ExportOptions {
  void Bind(Options& options);
  void Validate() const;

  std::string outputs = "output";
  int frame_subsampling_factor = 1;
  int extra_left_context = 0;
  int extra_right_context = 0;
  bool pad_input = true;
  bool xvector = false;
  int min_chunk_size = 100;
  float acoustic_scale = 1;
  bool apply_exp = false;
  FeatureConfig features;
  std::string cmvn_config;
  std::string labels;
};

// The bytes of the file. The logarithms of `priors`, if there are any, are subtracted.
std::string ExportOnnx(Network network, const Vector& priors, const ExportOptions& options);

}  // namespace jebena::exporting
