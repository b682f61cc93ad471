#include "train/optimizer/natural-gradient.h"

#include "cudamatrix/profile-range.h"

namespace jebena {

NaturalGradient::NaturalGradient(const DeviceNetwork& network, int settled_period)
    : Gradient(network), backend_(network.backend()), settled_period_(settled_period) {}

void NaturalGradient::SendSums() {
  if (update_) return;
  std::vector<Preconditioner*> due;
  for (auto& [key, preconditioner] : estimates_) {
    if (preconditioner.HasSums()) due.push_back(&preconditioner);
  }
  if (!due.empty()) update_.emplace(backend_, std::move(due));
}

void NaturalGradient::UpdateEstimates() {
  SendSums();
  if (update_) update_->Finish();
  update_.reset();
}

void NaturalGradient::Sync(StateArchive& archive) {
  UpdateEstimates();
  for (auto& [key, preconditioner] : estimates_) saved_[key] = preconditioner.Save();
  archive.Sync(saved_);
  for (const auto& [key, preconditioner] : estimates_) saved_.erase(key);
}

Preconditioner* NaturalGradient::Begin(const GradientTarget& target, Preconditioner::Side side,
                                       const Preconditioning& settings,
                                       std::span<const RowBatch> rows) {
  const bool is_input = side == Preconditioner::Side::kInput;
  const int dim = is_input ? target.cols() : target.weights.rows();
  if (dim == 1) return nullptr;
  JEBENA_CHECK(!update_ && target.weights.buffer() == tensors().parameters().chunks().buffer());
  const int64_t key = 2 * static_cast<int64_t>(target.weights.offset()) + (is_input ? 0 : 1);
  const auto [place, is_new] =
      estimates_.try_emplace(key, backend_, side, dim, settings, settled_period_);
  Preconditioner& preconditioner = place->second;
  if (is_new && saved_.contains(key)) preconditioner.Restore(saved_.extract(key).mapped());
  preconditioner.Begin(rows, settings.is_never_frozen ? Learning::kOn : learning_);
  return &preconditioner;
}

// Only what reads X and D runs now, while they are alive. The rest is small, and left to a strand.
void NaturalGradient::AddOuterProducts(const GradientTarget& target,
                                       std::span<const GradientCall> calls,
                                       const TwoSidedPreconditioning& settings,
                                       Precision precision) {
  std::vector<RowBatch> x;
  std::vector<RowBatch> d;
  for (const GradientCall& call : calls) {
    x.push_back({call.rows,
                 call.valid,
                 {call.in_tiles.begin(), call.in_tiles.end()},
                 !target.bias.empty()});
    d.push_back({call.rows, call.valid});
    if (!call.out_deriv.empty()) d.back().tiles.push_back({call.out_deriv});
  }
  Preconditioner* const in = Begin(target, Preconditioner::Side::kInput, settings.in, x);
  Preconditioner* const out = Begin(target, Preconditioner::Side::kOutput, settings.out, d);

  Strand strand(backend_);
  const CuSubMatrix sum = strand.Matrix(target.weights.rows(), target.cols());
  WriteMode mode = WriteMode::kOverwrite;
  std::vector<op::OuterProducts> all;
  for (size_t i = 0; i < calls.size(); ++i) {
    const GradientCall& call = calls[i];
    op::OuterProducts products{
        {}, call.out_deriv, {call.rows, call.in_tiles, x[i].ends_with_one}, mode, precision};
    if (!call.out_deriv.empty()) {
      products.sum = sum;
      mode = WriteMode::kAccumulate;
    }
    if (in != nullptr) products.of_x = in->NewProjection(strand, x[i]);
    if (out != nullptr) products.of_y_deriv = out->NewProjection(strand, d[i]);
    backend_.Run(products);
    all.push_back(products);
  }
  const ProfileRange range(backend_, "natural gradient");
  for (size_t i = 0; i < calls.size(); ++i) {
    if (in != nullptr) in->Measure(strand, x[i], all[i].of_x);
    if (out != nullptr) out->Measure(strand, d[i], all[i].of_y_deriv);
  }
  Operand scale = 1;
  for (Preconditioner* side : {in, out}) {
    if (side != nullptr) scale = side->Apply(strand, sum, scale);
  }
  target.Add(strand, sum, scale);
}

// `sum` is the caller's, and each side may learn from what the other has left, so nothing waits.
void NaturalGradient::AddPreconditioned(const GradientTarget& target, const CuSubMatrix& sum,
                                        const Side& in, const Side& out) {
  Strand strand(backend_);
  Operand scale = 1;
  for (const Side* side : {&in, &out}) {
    if (!side->settings) continue;
    const bool is_input = side == &in;
    const bool is_transposed = side->rows.empty() && !is_input;
    const CuSubMatrix own = is_transposed ? strand.Matrix(sum.cols(), sum.rows()) : sum;
    if (is_transposed) backend_.Run(op::Transposed{own, sum});
    const RowBatch own_rows{own.rows(), {own.rows()}, {{own}}};
    const std::span<const RowBatch> rows =
        side->rows.empty() ? std::span(&own_rows, 1) : side->rows;
    Preconditioner* const preconditioner =
        Begin(target, is_input ? Preconditioner::Side::kInput : Preconditioner::Side::kOutput,
              *side->settings, rows);
    if (preconditioner == nullptr) continue;
    const ProfileRange range(backend_, "natural gradient");
    preconditioner->Measure(strand, rows);
    scale = preconditioner->Apply(strand, sum, scale);
    backend_.JoinStrands();
  }
  target.Add(strand, sum, scale);
  backend_.JoinStrands();
}

}  // namespace jebena
