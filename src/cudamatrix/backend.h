// One device: its memory, and a queue of operations on it. Nothing above this interface asks which
// device it is. Only downloads and Synchronize() wait for the queue.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "cudamatrix/operations.h"

namespace jebena {

class Profiler;

class Backend {
 public:
  virtual ~Backend() = default;

  // For the log.
  [[nodiscard]] virtual std::string Description() const = 0;

  // Not initialised.
  [[nodiscard]] virtual std::unique_ptr<Buffer> Allocate(size_t bytes) = 0;

  // Writes at the start of the buffer.
  virtual void UploadBytes(Buffer& out, std::span<const std::byte> bytes) = 0;

  // Host values are row after row, without padding.
  void Upload(const CuSubMatrix& out, std::span<const float> values);
  void Download(const CuSubMatrix& in, std::span<float> values);

  // Checks the shapes, once for all back ends, and queues the operation unless it has no effect.
  void Run(const Operation& operation);

  // Waits until the queue is empty.
  virtual void Synchronize() {}

  // What times this back end's ProfileRanges; usually null.
  [[nodiscard]] Profiler* profiler() const { return profiler_; }
  void set_profiler(Profiler* profiler) { profiler_ = profiler; }

 private:
  virtual void UploadRows(const CuSubMatrix& out, const float* values) = 0;
  virtual void DownloadRows(const CuSubMatrix& in, float* values) = 0;
  virtual void Launch(const Operation& operation) = 0;

  Profiler* profiler_ = nullptr;
};

}  // namespace jebena
