#pragma once

#include "cudamatrix/backend.h"

namespace jebena {

// Passes everything on to another back end, but only as primitives: it has no fused operations.
class ForwardingBackend : public Backend {
 public:
  explicit ForwardingBackend(Backend& inner) : inner_(inner) {}

  [[nodiscard]] std::string Description() const override {
    return "decomposed on " + inner_.Description();
  }
  std::unique_ptr<Buffer> Allocate(Access access, size_t bytes) override {
    return inner_.Allocate(access, bytes);
  }
  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    inner_.UploadBytes(out, bytes);
  }

 protected:
  void UploadRows(const CuSubMatrix& out, const float* values) override {
    inner_.Upload(out, {values, size_t{1} * out.rows() * out.cols()});
  }
  void DownloadRows(const CuSubMatrix& in, float* values) override {
    inner_.Download(in, {values, size_t{1} * in.rows() * in.cols()});
  }
  void Launch(const op::Primitive& primitive) override { inner_.Run(primitive); }

  Backend& inner_;
};

}  // namespace jebena
