// One device: its memory, and a queue of operations on it. Nothing above this interface asks which
// device it is. Only downloads and Synchronize() wait for the queue.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cudamatrix/cu-sub-vector.h"
#include "cudamatrix/growing-buffer.h"
#include "cudamatrix/operation.h"

namespace jebena {

class Profiler;
class WaitingStrands;
struct LaunchTally;

// A result that the device may not have reached yet. Calling it waits for that point of the queue,
// but not for what was queued since. It must not outlive its back end.
template <class T>
using Future = std::function<T()>;

class Backend {
 public:
  Backend();
  virtual ~Backend();

  // For the log.
  [[nodiscard]] virtual std::string Description() const = 0;

  // Not initialised.
  [[nodiscard]] virtual std::unique_ptr<Buffer> Allocate(Access access, size_t bytes) = 0;

  // Writes at least one byte, at the start of the buffer.
  virtual void UploadBytes(Buffer& out, std::span<const std::byte> bytes) = 0;

  // Of f32 views. Host values are row after row, without padding.
  void Upload(const CuSubMatrix& out, std::span<const float> values);
  void Download(const CuSubMatrix& in, std::span<float> values);
  // The values as they are at this point of the queue. The first gives a function that waits for
  // them, as a Future does, and then copies them.
  using Arrival = std::function<void(std::span<float> values)>;
  [[nodiscard]] virtual Arrival StartDownload(const CuSubMatrix& in);
  [[nodiscard]] Future<std::vector<float>> DownloadAsync(const CuSubVector& in);

  // Where the host can read a view's first row with no download; null if the memory is a device's.
  [[nodiscard]] virtual const float* HostAddress(const CuSubMatrix& /*in*/) const {
    return nullptr;
  }

  // These check the shapes, once for all back ends, and queue the operation unless its result is
  // empty.
  void Run(const op::Primitive& primitive);
  void Run(const op::Fused& fused);
  // Queues what any Strand has set aside.
  void JoinStrands();

  // A promise that the buffer will never be written again, so that what GEMMs derive from it, such
  // as packed weights, may be kept.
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

  // Whether GEMMs may ask for it.
  [[nodiscard]] virtual bool Offers(Precision precision) const {
    return precision == Precision::kFloat;
  }

  // The plug-in that sums between such devices without the host, if there is one.
  [[nodiscard]] virtual std::string_view CollectivePlugIn() const { return ""; }

  // What times this back end's ProfileRanges; usually null.
  [[nodiscard]] Profiler* profiler() const { return profiler_; }
  void set_profiler(Profiler* profiler) { profiler_ = profiler; }
  // What a GPU adds its launches to; usually null.
  [[nodiscard]] LaunchTally* tally() const { return tally_; }
  void set_tally(LaunchTally* tally) { tally_ = tally; }

 protected:
  // For a back end whose buffers must not outlive its members.
  void FreeScratch();

 private:
  friend class CaptureScope;
  friend class Scratch;
  friend class Strand;
  friend class StrandScope;
  friend class WaitingStrands;

  virtual void UploadRows(const CuSubMatrix& out, const float* values) = 0;
  virtual void DownloadRows(const CuSubMatrix& in, float* values) = 0;
  virtual void Launch(const op::Primitive& primitive) = 0;
  // The one hook for a faster way. False, with nothing done, leaves it to the decomposition.
  virtual bool LaunchFused(const op::Fused& /*fused*/) { return false; }
  // Tasks of one kind, which are independent of each other.
  virtual void LaunchTogether(std::span<const op::Task> tasks);
  // They come in pairs, which may nest.
  virtual void BeginCapture() {}
  virtual void EndCapture() {}

  std::vector<GrowingBuffer> scratch_;
  size_t scratch_in_use_ = 0;
  std::unique_ptr<WaitingStrands> strands_;  // Only an asynchronous device has them.
  int strand_scopes_ = 0;
  Profiler* profiler_ = nullptr;
  LaunchTally* tally_ = nullptr;
};

// What --device and --precision chose: where a network runs, and the precision of its layers'
// GEMMs; all other GEMMs are f32. A training in bf16 also stores its activations in bf16.
struct Device {
  Backend& backend;
  Precision precision = Precision::kFloat;
};

}  // namespace jebena
