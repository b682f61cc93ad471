// Collectives between processes and machines. An error in MPI ends the job, as it does by default.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <thread>

#include "base/integers.h"
#include "train/mpi/local-job.h"
#include "train/workers/collective.h"

namespace jebena::mpi {
namespace {

// MPI spins while it waits. A worker that is ahead leaves its core to the loaders instead.
void AwaitOthers() {
  using namespace std::chrono_literals;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 20us)
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 16, 10ms));
  }
}

class MpiCollective final : public Collective {
 public:
  MpiCollective() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiCollective(const MpiCollective&) = delete;
  MpiCollective& operator=(const MpiCollective&) = delete;
  // After an error the others would never come. The launcher ends them when this process has ended.
  ~MpiCollective() override {
    if (std::uncaught_exceptions() > 0) return;
    AwaitOthers();
    MPI_Finalize();
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void AllReduce(std::span<float> values) override { SumInOrder(values, MPI_FLOAT, floats_); }
  void AllReduce(std::span<double> values) override { SumInOrder(values, MPI_DOUBLE, doubles_); }

  void Broadcast(std::span<std::byte> bytes) override {
    MPI_Bcast(bytes.data(), Size(bytes), MPI_BYTE, 0, MPI_COMM_WORLD);
  }

 private:
  // MPI_Allreduce may add in an order that depends on where the ranks run. This moves as many bytes
  // as its ring does: each rank gets all terms of one slice, and sends their sum to all.
  template <class T>
  void SumInOrder(std::span<T> values, MPI_Datatype type, std::vector<T>& terms) {
    std::vector<int> starts;
    std::vector<int> counts;
    for (int64_t rank = 0; rank < size_; ++rank) {
      starts.push_back(static_cast<int>(rank * Size(values) / size_));
      counts.push_back(static_cast<int>((rank + 1) * Size(values) / size_) - starts.back());
    }
    const std::span<T> sum = values.subspan(starts[rank_], counts[rank_]);
    const std::vector<int> term_counts(size_, Size(sum));
    std::vector<int> term_starts(size_);
    for (int rank = 0; rank < size_; ++rank) term_starts[rank] = rank * Size(sum);
    terms.resize(size_ * sum.size() + 1);  // MPI takes no null buffer.

    AwaitOthers();
    MPI_Alltoallv(values.data(), counts.data(), starts.data(), type, terms.data(),
                  term_counts.data(), term_starts.data(), type, MPI_COMM_WORLD);
    std::copy_n(terms.begin(), sum.size(), sum.begin());
    for (int rank = 1; rank < size_; ++rank) {
      std::transform(sum.begin(), sum.end(), terms.begin() + term_starts[rank], sum.begin(),
                     std::plus());
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, type, values.data(), counts.data(), starts.data(), type,
                   MPI_COMM_WORLD);
  }

  int rank_ = 0;
  int size_ = 1;
  std::vector<float> floats_;
  std::vector<double> doubles_;
};

class PlugIn final : public MpiPlugIn {
 public:
  [[nodiscard]] std::unique_ptr<Collective> Join() const override {
    return std::make_unique<MpiCollective>();
  }
  [[nodiscard]] int RunLocally(int workers,
                               const std::vector<std::string>& command) const override {
    return RunLocalJob(workers, command);
  }
};

}  // namespace
}  // namespace jebena::mpi

const jebena::MpiPlugIn* JebenaMpiPlugIn() {
  static const jebena::mpi::PlugIn plug_in;
  return &plug_in;
}
