// How many frames around an output a network needs, by Kaldi's definitions.
#pragma once

#include "nnet/network/network.h"

namespace jebena {

// Whether it has the nodes `input` and `output`, and `ivector` if it has any further input.
bool IsSimple(const Network& network);

bool TakesIvectors(const Network& network);

// Whether the output node is a result for the whole utterance, which exists at t = 0 alone.
bool HasOneRow(const Network& network, std::string_view output_name);

// The shift in time after which the descriptors repeat their pattern.
int ModulusOf(const Network& network);

struct Context {
  int left = 0;
  int right = 0;
};

// Throws unless the network is simple. Optional inputs add nothing.
Context ContextOf(const Network& network);

}  // namespace jebena
