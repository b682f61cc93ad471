// One device: its memory, and a queue of operations on it. Nothing above this interface asks which
// device it is. Only downloads and Synchronize() wait for the queue.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cudamatrix/cu-sub-vector.h"
#include "cudamatrix/operation.h"
#include "cudamatrix/ops/compound.h"
#include "cudamatrix/ops/tdnn.h"

namespace jebena {

class Profiler;

// What operations do with a buffer. The host may always copy to it and from it.
enum class Access { kReadWrite, kReadOnly, kWriteOnly };

// How far a GEMM may round its operands. Storage and sums are always float.
enum class Precision { kFloat, kTf32, kHalf, kBfloat16, kInt8 };

// A result that the device may not have reached yet. Calling it waits for that point of the queue,
// but not for what was queued since. It must not outlive its back end.
template <class T>
using Future = std::function<T()>;

class Backend {
 public:
  virtual ~Backend() = default;

  // For the log.
  [[nodiscard]] virtual std::string Description() const = 0;

  // Not initialised.
  [[nodiscard]] virtual std::unique_ptr<Buffer> Allocate(size_t bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<Buffer> AllocateFor(Access /*access*/, size_t bytes) {
    return Allocate(bytes);
  }

  // Writes at the start of the buffer.
  virtual void UploadBytes(Buffer& out, std::span<const std::byte> bytes) = 0;

  // Host values are row after row, without padding.
  void Upload(const CuSubMatrix& out, std::span<const float> values);
  void Download(const CuSubMatrix& in, std::span<float> values);
  // The values as they are at this point of the queue.
  [[nodiscard]] virtual Future<std::vector<float>> DownloadAsync(const CuSubVector& in) {
    std::vector<float> values(in.size());
    Download(in.AsRow(), values);
    return [values = std::move(values)] { return values; };
  }

  // Checks the shapes, once for all back ends, and queues the operation unless it has no effect.
  void Run(const Operation& operation);
  void Run(const op::Compound& compound);
  void Run(const op::Spliced& spliced);

  // A promise that the buffer will never be written again, so that what GEMMs derive from it,
  // such as packed weights, may be kept.
  virtual void Freeze(Buffer& /*buffer*/) {}

  // Waits until the queue is empty.
  virtual void Synchronize() {}
  // False if all is done by the time that it is queued, so that waiting costs nothing.
  [[nodiscard]] virtual bool IsAsynchronous() const { return false; }

  // The host's threads that it may keep busy.
  [[nodiscard]] virtual int threads() const { return 1; }
  // A back end on one of several such threads. Several may run side by side, if the buffers that
  // they share are frozen.
  [[nodiscard]] virtual std::unique_ptr<Backend> Fork() const { return nullptr; }

  // Of the GEMMs that are queued from now on. It must be one that the device offers.
  [[nodiscard]] Precision precision() const { return precision_; }
  void set_precision(Precision precision) { precision_ = precision; }
  [[nodiscard]] virtual bool Offers(Precision precision) const {
    return precision == Precision::kFloat;
  }

  // What times this back end's ProfileRanges; usually null.
  [[nodiscard]] Profiler* profiler() const { return profiler_; }
  void set_profiler(Profiler* profiler) { profiler_ = profiler; }

 private:
  friend class CaptureScope;

  virtual void UploadRows(const CuSubMatrix& out, const float* values) = 0;
  virtual void DownloadRows(const CuSubMatrix& in, float* values) = 0;
  virtual void Launch(const Operation& operation) = 0;
  // False leaves it to be done step by step.
  virtual bool LaunchWhole(const op::Compound& /*compound*/) { return false; }
  virtual bool LaunchSpliced(const op::Spliced& /*spliced*/) { return false; }
  // They come in pairs, which may nest.
  virtual void BeginCapture() {}
  virtual void EndCapture() {}

  Precision precision_ = Precision::kFloat;
  Profiler* profiler_ = nullptr;
};

// Keeps GEMMs in true float while it lives, for sums that cancel.
class FullPrecision {
 public:
  explicit FullPrecision(Backend& backend) : backend_(backend), before_(backend.precision()) {
    backend_.set_precision(Precision::kFloat);
  }
  FullPrecision(const FullPrecision&) = delete;
  FullPrecision& operator=(const FullPrecision&) = delete;
  ~FullPrecision() { backend_.set_precision(before_); }

 private:
  Backend& backend_;
  Precision before_;
};

}  // namespace jebena
