#include "cudamatrix/cuda/cudnn/cudnn-dropout.h"

namespace jebena::cuda {
namespace {

constexpr std::string_view kSetUp = "set up dropout";

}  // namespace

bool CudnnDropout::Run(const op::Dropout& op, Backend& backend) {
  if (op.proportion == 1) return false;
  if (!descriptor_) Seed(op.seed, op.proportion);
  Mask& mask = masks_[AddressOf(op.memo)];
  const std::tuple wanted(op.seed, op.proportion, op.out.rows(), op.out.cols());
  // Backstitch runs a minibatch twice, and needs the same mask both times.
  const bool is_new = mask.drawn_for != wanted;
  if (is_new) {
    Check(cudnnDropoutGetReserveSpaceSize(DescribePacked(op.out.rows(), op.out.cols()).get(),
                                          &mask.bytes),
          kSetUp);
    mask.bits.emplace(cudnn_.stream(), mask.bytes);
    mask.drawn_for = wanted;
  }
  Apply(is_new ? cudnnDropoutForward : cudnnDropoutBackward,
        {op.out, op.in, op.memo, op.proportion}, backend);
  return true;
}

bool CudnnDropout::Run(const op::DropoutBackward& op, Backend& backend) {
  if (op.proportion == 1) return false;
  Apply(cudnnDropoutBackward, op, backend);
  return true;
}

void CudnnDropout::Seed(uint64_t seed, float proportion) {
  seed_ = seed;
  Check(cudnnDropoutGetStatesSize(cudnn_.Handle(), &states_bytes_), kSetUp);
  states_.emplace(cudnn_.stream(), states_bytes_);
  descriptor_ = Create<decltype(descriptor_)>(kSetUp, cudnnCreateDropoutDescriptor);
  Check(cudnnSetDropoutDescriptor(descriptor_.get(), cudnn_.Handle(), proportion, states_->data(),
                                  states_bytes_, seed),
        kSetUp);
}

void CudnnDropout::Apply(decltype(cudnnDropoutForward)* call, const op::DropoutBackward& op,
                         Backend& backend) {
  // Packed, so that both passes lay the mask out alike whatever their strides.
  Scratch scratch(backend);
  const CuSubMatrix packed = scratch.Packed(op.in.rows(), op.in.cols());
  backend.Run(op::Copy(packed, op.in));
  // This sets the proportion, and leaves the states where they are.
  Check(cudnnRestoreDropoutDescriptor(descriptor_.get(), cudnn_.Handle(), op.proportion,
                                      states_->data(), states_bytes_, seed_),
        kSetUp);
  const TensorDescriptor shape = DescribePacked(op.in.rows(), op.in.cols());
  float* values = AddressOf(packed);
  const Mask& mask = masks_.at(AddressOf(op.memo));
  Check(call(cudnn_.Handle(), descriptor_.get(), shape.get(), values, shape.get(), values,
             mask.bits->data(), mask.bytes),
        "apply dropout");
  // cuDNN scales the survivors up, and Kaldi does not.
  backend.Run(op::Copy(op.out, packed, 1 - op.proportion));
}

}  // namespace jebena::cuda
