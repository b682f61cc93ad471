#include "train/state-archive.h"

#include "cudamatrix/cu-matrix.h"
#include "matrix/matrix-codec.h"
#include "nnet/model/network-codec.h"

namespace jebena {

void StateArchive::Sync(int64_t& value) {
  if (writer_ != nullptr) return writer_->Raw(value);
  value = reader_->Raw<int64_t>();
}

void StateArchive::Sync(double& value) {
  if (writer_ != nullptr) return writer_->Double(value);
  value = reader_->Double();
}

void StateArchive::Sync(std::string& word) {
  if (writer_ != nullptr) return writer_->Token(word);
  word = reader_->Token();
}

void StateArchive::Sync(Matrix& values) {
  if (writer_ != nullptr) return Codec<Matrix>::Write(*writer_, values);
  values = Codec<Matrix>::Read(*reader_);
}

void StateArchive::Sync(DoubleVector& values) {
  if (writer_ != nullptr) return Codec<DoubleVector>::Write(*writer_, values);
  values = Codec<DoubleVector>::Read(*reader_);
}

void StateArchive::Sync(Network& network) {
  if (writer_ != nullptr) return Codec<Network>::Write(*writer_, network);
  network = Codec<Network>::Read(*reader_);
}

void StateArchive::Sync(const CuSubMatrix& values) {
  if (values.empty()) return;
  constexpr const char* kMismatch = "it is of another network or optimizer";
  int64_t rows = values.rows();
  Sync(rows);
  Require(rows == values.rows(), kMismatch);
  constexpr int kRowsAtOnce = 4096;  // So that the host holds no second copy of them all.
  for (int first = 0; first < values.rows(); first += kRowsAtOnce) {
    const CuSubMatrix block = values.Rows(first, std::min(kRowsAtOnce, values.rows() - first));
    Matrix host = writer_ != nullptr ? Download(backend_, block) : Matrix();
    Sync(host);
    if (writer_ != nullptr) continue;
    Require(host.rows() == block.rows() && host.cols() == block.cols(), kMismatch);
    backend_.Upload(block, host.values());
  }
}

}  // namespace jebena
