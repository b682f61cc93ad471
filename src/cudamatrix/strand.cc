#include "cudamatrix/strand.h"

#include "cudamatrix/waiting-strands.h"

namespace jebena {

Strand::Strand(Backend& backend)
    : scratch_(backend), waiting_(backend.strand_scopes_ > 0 ? backend.strands_.get() : nullptr) {
  if (waiting_ != nullptr) number_ = waiting_->Open();
}

Strand::~Strand() {
  if (waiting_ != nullptr) waiting_->Close();
}

CuSubMatrix Strand::Matrix(int rows, int cols) {
  return waiting_ != nullptr ? waiting_->Matrix(rows, cols) : scratch_.Matrix(rows, cols);
}

void Strand::Run(const op::Task& task) {
  if (waiting_ != nullptr) return waiting_->Add(number_, task);
  std::visit([&](const auto& op) { backend().Run(op); }, task);
}

StrandScope::StrandScope(Backend& backend) : backend_(backend) {
  if (backend.IsAsynchronous() && !backend.strands_)
    backend.strands_ = std::make_unique<WaitingStrands>(backend);
  ++backend.strand_scopes_;
}

StrandScope::~StrandScope() noexcept(false) {
  --backend_.strand_scopes_;
  if (std::uncaught_exceptions() == exceptions_) {
    backend_.JoinStrands();
  } else if (backend_.strands_) {
    backend_.strands_->Drop();  // Their memory may be gone.
  }
}

}  // namespace jebena
