// An example, checked against a network and decoded, ready to compute.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "examples/example.h"
#include "nnet/computer/computer.h"
#include "train/objective.h"

namespace jebena {

struct Minibatch {
  std::string origin;  // The table and the key, for messages.
  Request request;
  std::vector<Matrix> inputs;  // In the order of the request.
  std::vector<std::unique_ptr<Objective>> objectives;
  int sequences = 0;
};

// Throws if an io names no input or output node, has the wrong dim, or is not finite.
Minibatch MakeMinibatch(const Network& network, Example example);

// The same for one io, which is no mask; `mask` is its own, or empty.
void AddIo(const Network& network, ExampleIo& io, Vector mask, Minibatch& minibatch);

// Its place among the outputs of the request. Throws if it has no rows there.
int OutputNumber(const Minibatch& minibatch, std::string_view name);

// Finds out what the masks leave of each minibatch.
class WeightCheck {
 public:
  // False, with a warning, if no output has any weight.
  bool Admits(Computer& computer, const Minibatch& minibatch);
  void LogMaskedRows() const;

 private:
  int64_t masked_rows_ = 0;
};

// Plans the request, loads the inputs and runs the forward pass.
void RunForward(Computer& computer, const Minibatch& minibatch, const RunOptions& options);

}  // namespace jebena
