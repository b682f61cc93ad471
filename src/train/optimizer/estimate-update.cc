#include "train/optimizer/estimate-update.h"

#include <omp.h>

#include <algorithm>
#include <future>

#include "base/integers.h"
#include "cudamatrix/profile-range.h"

namespace jebena {

EstimateUpdate::EstimateUpdate(Backend& backend, std::vector<Preconditioner*> preconditioners)
    : backend_(backend), preconditioners_(std::move(preconditioners)) {
  const ProfileRange range(backend_, "natural gradient estimates");
  for (const Preconditioner* preconditioner : preconditioners_)
    starts_.push_back(starts_.back() + preconditioner->SizeOfProducts());
  backend_.JoinStrands();
  Scratch scratch(backend_);
  const CuSubVector products = scratch.Vector(starts_.back());
  {
    const StrandScope strands(backend_);
    for (int i = 0; i < Size(preconditioners_); ++i)
      preconditioners_[i]->QueueProducts(products.Range(starts_[i], starts_[i + 1] - starts_[i]));
  }
  products_ = backend_.DownloadAsync(products);
}

void EstimateUpdate::Finish() {
  const ProfileRange range(backend_, "natural gradient estimates");
  SolveEigenproblems(products_());
  Vector message;
  std::vector<int> starts = {0};
  for (Preconditioner* preconditioner : preconditioners_) {
    preconditioner->SendUpdate(message);
    starts.push_back(Size(message));
  }
  Scratch scratch(backend_);
  const CuSubVector received = scratch.Vector(Size(message));
  backend_.Upload(received.AsRow(), message);
  const StrandScope strands(backend_);
  for (int i = 0; i < Size(preconditioners_); ++i)
    preconditioners_[i]->QueueUpdate(received.Range(starts[i], starts[i + 1] - starts[i]));
}

// On OpenMP's team, as the CPU's back end is: that spins while it waits, and so would hold up any
// other thread. A GPU leaves the cores free.
void EstimateUpdate::SolveEigenproblems(const Vector& products) {
  constexpr int kMostThreadsBesideAGpu = 8;
  const int threads = backend_.IsAsynchronous()
                          ? std::min(omp_get_num_procs(), kMostThreadsBesideAGpu)
                          : backend_.threads();
  std::vector<std::packaged_task<void()>> tasks;
  tasks.reserve(preconditioners_.size());
  for (int i = 0; i < Size(preconditioners_); ++i) {
    tasks.emplace_back([&, i] {
      preconditioners_[i]->UpdateEstimate(
          std::span(products).subspan(starts_[i], starts_[i + 1] - starts_[i]));
    });
  }
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (tasks.size() > 1)
  for (std::packaged_task<void()>& task : tasks) task();
  for (std::packaged_task<void()>& task : tasks) task.get_future().get();
}

}  // namespace jebena
