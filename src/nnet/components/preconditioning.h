// The settings of online natural gradient.
#pragma once

namespace jebena {

struct Preconditioning {
  int rank = -1;
  float alpha = 4;
  float num_samples_history = 2000;
  float num_minibatches_history = 0;  // Above 1, it takes the place of the samples' history.
  int update_period = 4;
  // Kaldi forgets to freeze some types' estimates in the first pass of backstitch.
  bool is_never_frozen = false;
};

// For the inputs and for the output derivatives.
struct TwoSidedPreconditioning {
  Preconditioning in;
  Preconditioning out;
};

}  // namespace jebena
