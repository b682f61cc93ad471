#include "train/optimizer/natural-gradient.h"

#include <future>
#include <mutex>

#include "cudamatrix/profile-range.h"

namespace jebena {

NaturalGradient::NaturalGradient(const DeviceNetwork& network, int settled_period)
    : Gradient(network), backend_(network.backend()), settled_period_(settled_period) {}

void NaturalGradient::SendSums() {
  for (auto& [place, preconditioner] : estimates_) preconditioner.SendSums();
}

void NaturalGradient::Learn() {
  if (estimates_.empty()) return;
  const ProfileRange range(backend_, "natural gradient estimates");
  std::mutex device;
  auto next = estimates_.rbegin();  // Once the last to be sent has arrived, so have the others.
  const auto work = [&] {
    for (std::unique_lock lock(device); next != estimates_.rend();) {
      Preconditioner& preconditioner = (next++)->second;
      const std::optional<FisherEstimate::Sums> sums = preconditioner.ReceiveSums();
      if (!sums) continue;
      lock.unlock();
      preconditioner.UpdateEstimate(*sums);
      lock.lock();
      preconditioner.UploadEstimate();
    }
  };
  // On the back end's own team, which spins while it waits and so would hold up any other thread.
  std::vector<std::packaged_task<void()>> tasks(backend_.threads());
#pragma omp parallel for num_threads(Size(tasks))
  for (int i = 0; i < Size(tasks); ++i) (tasks[i] = std::packaged_task<void()>(work))();
  for (std::packaged_task<void()>& task : tasks) task.get_future().get();
}

void NaturalGradient::Sync(StateArchive& archive) {
  for (auto& [key, preconditioner] : estimates_) saved_[key] = preconditioner.Save();
  archive.Sync(saved_);
  for (const auto& [key, preconditioner] : estimates_) saved_.erase(key);
}

void NaturalGradient::AddPreconditioned(const GradientTarget& target, const CuSubMatrix& sum,
                                        const Side& in, const Side& out) {
  const ProfileRange range(backend_, "natural gradient");
  Scratch scratch(backend_);
  const CuSubMatrix scale = scratch.Matrix(1, 1);
  backend_.Run(op::Fill(scale, 1));
  Precondition(target, sum, scale, in, Preconditioner::Side::kInput);
  Precondition(target, sum, scale, out, Preconditioner::Side::kOutput);
  target.Add(backend_, sum, scale);
}

CuSubMatrix NaturalGradient::Ones(int rows) {
  if (rows > ones_.view().rows()) backend_.Run(op::Fill(ones_.Resize(rows, 1), 1));
  return ones_.view();
}

void NaturalGradient::Precondition(const GradientTarget& target, const CuSubMatrix& sum,
                                   const CuSubMatrix& scale, const Side& side,
                                   Preconditioner::Side which) {
  if (!side.settings) return;
  const bool is_input = which == Preconditioner::Side::kInput;
  JEBENA_CHECK(target.weights.buffer() == tensors().parameters().chunks().buffer());
  const int64_t key = 2 * static_cast<int64_t>(target.weights.offset()) + (is_input ? 0 : 1);
  const auto [place, is_new] = estimates_.try_emplace(
      key, backend_, which, is_input ? sum.cols() : sum.rows(), *side.settings, settled_period_);
  Preconditioner& preconditioner = place->second;
  if (is_new && saved_.contains(key)) preconditioner.Restore(saved_.extract(key).mapped());
  const Learning learning = side.settings->is_never_frozen ? Learning::kOn : learning_;
  if (!side.rows.empty()) return preconditioner.Apply(sum, scale, side.rows, learning);

  Scratch scratch(backend_);
  const CuTile own{is_input ? sum : scratch.Matrix(sum.cols(), sum.rows())};
  if (!is_input) backend_.Run(op::Transposed{own.view, sum});
  const RowBatch rows{own.view.rows(), {own.view.rows()}, {own}};
  preconditioner.Apply(sum, scale, {&rows, 1}, learning);
}

}  // namespace jebena
