// One vector per utterance, from a network that pools over time: its output at t = 0, with the
// frames supplied from t = 0 on and no context around them.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "nnet/inference/utterance-stream.h"

namespace jebena {

struct XvectorOptions {
  void Bind(Options& options);
  void Validate() const;

  int chunk_size = -1;
  int min_chunk_size = 100;
  bool pad_input = true;
  BatchOptions batch;
};

class XvectorComputer {
 public:
  XvectorComputer(Device device, Network network, XvectorOptions options);

  // Calls `consume` for each utterance of a table, in order.
  void Compute(std::string_view features,
               const std::function<void(const std::string& key, const Vector&)>& consume);

 private:
  // The lengths of the consecutive chunks whose vectors are averaged. Throws an ItemError if there
  // is none, or if one is too short for the network.
  [[nodiscard]] std::vector<int> ChunkLengths(int frames) const;
  [[nodiscard]] Chunk MakeChunk(const Matrix& features, const FrameMask& mask, int first,
                                int length) const;

  XvectorOptions options_;
  ChunkComputer computer_;
  int min_frames_;
};

}  // namespace jebena
