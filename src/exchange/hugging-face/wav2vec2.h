// wav2vec 2.0 (Baevski et al., 2020) as a network of ours. A frame of its input has as many samples
// as the first convolution's stride. The node `layer0` is the input of the first Transformer layer,
// `layer1` its output and so on, and `top` the encoder's. The names of all components up to
// `layer0` begin with that.
#pragma once

#include <filesystem>

#include "nnet/network/network.h"

namespace jebena::hugging_face {

struct Wav2Vec2 {
  Network network;
  int sample_rate = 0;
  int samples_per_frame = 0;
  bool normalizes = true;  // The samples of each utterance.
  int frame_subsampling_factor = 1;
  // The lines of tokens.txt. Without a CTC head there are none, and the output is `top`.
  std::vector<std::string> tokens;
};

// It reads only JSON and safetensors.
Wav2Vec2 ImportWav2Vec2(const std::filesystem::path& folder);

}  // namespace jebena::hugging_face
