// Updates the estimates of any number of preconditioners with one download and one upload. The
// device does all that is as wide as a layer. The host gets only products of rank x rank, solves
// their eigenproblems during the next forward pass, and sends back rotations.
#pragma once

#include <vector>

#include "train/optimizer/preconditioner.h"

namespace jebena {

class EstimateUpdate {
 public:
  // Starts the products of their sums on the way to the host.
  EstimateUpdate(Backend& backend, std::vector<Preconditioner*> preconditioners);

  // Waits for those, but not for the work that was queued since, and queues the update.
  void Finish();

 private:
  void SolveEigenproblems(const Vector& products);

  Backend& backend_;
  std::vector<Preconditioner*> preconditioners_;
  std::vector<int> starts_ = {0};  // Of each one's products.
  Future<Vector> products_;
};

}  // namespace jebena
