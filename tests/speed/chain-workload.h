// LF-MMI's minibatches and denominator graph for a production network, made of random numbers.
#pragma once

#include "base/random.h"
#include "chain/objective/chain-minibatches.h"
#include "speed/production-networks.h"

namespace jebena {

class ChainWorkload {
 public:
  enum class Lengths { kFixed, kMixed };

  ChainWorkload(Backend& backend, std::string_view network, const Shape& shape);

  [[nodiscard]] const Network& network() const { return network_; }

  // With mixed lengths, the longest sequence has from half of the shape's frames up, and each
  // other from half of that up.
  Minibatch Next(Lengths lengths);

 private:
  // Of the sequences from `first` on, each with one path through the denominator.
  ChainOutput RandomOutput(int first, int sequences, int frames);

  Shape shape_;
  Network network_;
  Wfst denominator_;
  ChainMinibatches maker_;
  Random random_{1};
};

}  // namespace jebena
