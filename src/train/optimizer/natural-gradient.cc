#include "train/optimizer/natural-gradient.h"

#include <future>
#include <mutex>

#include "cudamatrix/profile-range.h"

namespace jebena {

NaturalGradient::NaturalGradient(const DeviceNetwork& network)
    : Gradient(network),
      workspace_(network.backend()),
      transposed_(network.backend()),
      scale_(network.backend()) {}

void NaturalGradient::SendSums() {
  for (auto& [place, preconditioner] : estimates_) preconditioner.SendSums();
}

void NaturalGradient::Learn() {
  if (estimates_.empty()) return;
  const ProfileRange range(workspace_.backend, "natural gradient estimates");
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
  std::vector<std::packaged_task<void()>> tasks(workspace_.backend.threads());
#pragma omp parallel for num_threads(Size(tasks))
  for (int i = 0; i < Size(tasks); ++i) (tasks[i] = std::packaged_task<void()>(work))();
  for (std::packaged_task<void()>& task : tasks) task.get_future().get();
}

void NaturalGradient::AddPreconditioned(const GradientTarget& target, const CuSubMatrix& sum,
                                        const Side& in, const Side& out) {
  Backend& backend = workspace_.backend;
  const ProfileRange range(backend, "natural gradient");
  backend.Run(op::Fill(scale_.Resize(1, 1), 1));
  Precondition(target, sum, in, Preconditioner::Side::kInput);
  Precondition(target, sum, out, Preconditioner::Side::kOutput);
  target.Add(backend, sum, scale_.view());
}

void NaturalGradient::Precondition(const GradientTarget& target, const CuSubMatrix& sum,
                                   const Side& side, Preconditioner::Side which) {
  if (!side.settings) return;
  const bool is_input = which == Preconditioner::Side::kInput;
  Preconditioner& preconditioner =
      estimates_
          .try_emplace({target.weights.buffer(), target.weights.offset(), which}, workspace_, which,
                       is_input ? sum.cols() : sum.rows(), *side.settings)
          .first->second;
  const Learning learning = side.settings->is_never_frozen ? Learning::kOn : learning_;
  if (!side.rows.empty()) return preconditioner.Apply(sum, scale_.view(), side.rows, learning);

  const CuTile own{is_input ? sum : transposed_.Resize(sum.cols(), sum.rows())};
  if (!is_input) workspace_.backend.Run(op::Transposed{own.view, sum});
  const RowBatch rows{own.view.rows(), {own.view.rows()}, {&own, 1}};
  preconditioner.Apply(sum, scale_.view(), {&rows, 1}, learning);
}

}  // namespace jebena
