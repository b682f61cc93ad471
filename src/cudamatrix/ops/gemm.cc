#include "cudamatrix/ops/gemm.h"

#include "cudamatrix/backend.h"

namespace jebena::op {

Gemm BatchedGemm::Item(int i) const {
  Gemm item = batch;
  for (CuSubMatrix* view : {&item.out, &item.left, &item.right}) *view = view->Item(i);
  return item;
}

bool BatchedGemm::Fits() const {
  return batch.left.batch() == batch.out.batch() && batch.right.batch() == batch.out.batch() &&
         (batch.out.empty() || Item(0).Fits());
}

void BatchedGemm::Decompose(Backend& backend) const {
  for (int i = 0; i < batch.out.batch(); ++i) backend.Run(Item(i));
}

void Affine::Decompose(Backend& backend) const {
  backend.Run(Fill(out, bias));
  backend.Run(AsGemm(WriteMode::kAccumulate));
}

void GemmWithAddend::Decompose(Backend& backend) const {
  Gemm adding = gemm;
  adding.mode = WriteMode::kAccumulate;
  backend.Run(Copy(gemm.out, addend, scale));
  backend.Run(adding);
}

}  // namespace jebena::op
