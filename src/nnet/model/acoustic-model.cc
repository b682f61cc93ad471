#include "nnet/model/acoustic-model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/integers.h"
#include "base/log.h"
#include "nnet/plan/context.h"

namespace jebena {

int AcousticDim(const Network& network) {
  Require(IsSimple(network),
          R"(the network of an acoustic model needs the nodes "input" and "output", and any )"
          R"(other input must be "ivector")");
  return network.Dim("output");
}

void AdaptToNetwork(AcousticModel& model) {
  const int dim = AcousticDim(model.network);
  if (const int pdfs = model.transitions.NumPdfs(); !model.transitions.FitsOutputs(dim)) {
    Warn("The network has {} outputs, but the transition model has {} pdfs", dim, pdfs);
  }
  if (model.priors.empty() || Size(model.priors) == dim) return;
  Warn("Dropping the {} priors, because the network now has {} outputs", model.priors.size(), dim);
  model.priors.clear();
}

void SetPriors(AcousticModel& model, const DoubleVector& counts) {
  const int dim = AcousticDim(model.network);
  Require(Size(counts) == dim, "there are {} counts, but the network has {} outputs", counts.size(),
          dim);
  for (int pdf = 0; pdf < dim; ++pdf) {
    Require(counts[pdf] >= 0 && std::isfinite(counts[pdf]), "pdf {} has the count {}", pdf,
            counts[pdf]);
  }
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  Require(total > 0 && std::isfinite(total), "the counts sum to {}", total);
  model.priors.clear();
  for (const double count : counts) model.priors.push_back(static_cast<float>(count / total));
  if (const auto zeros = std::ranges::count(model.priors, 0.0F); zeros > 0) {
    Warn("{} of the priors are 0, so their pdfs will have infinite likelihoods", zeros);
  }
}

}  // namespace jebena
