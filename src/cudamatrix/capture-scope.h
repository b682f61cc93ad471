#pragma once

#include <exception>

#include "cudamatrix/backend.h"

namespace jebena {

// Marks work that is likely to come again in much the same form, such as a forward pass. A back end
// may hold it back until this object ends, and then launch it as a whole. Anything is allowed
// meanwhile, but a copy to or from the host cuts the capture scope in two.
class CaptureScope {
 public:
  // A profiler waits after each step, which leaves nothing to hold.
  explicit CaptureScope(Backend& backend)
      : backend_(backend), capture_depth_(backend.profiler() == nullptr) {
    if (capture_depth_) backend_.BeginCapture();
  }
  CaptureScope(const CaptureScope&) = delete;
  CaptureScope& operator=(const CaptureScope&) = delete;

  // The launch can fail.
  ~CaptureScope() noexcept(false) {
    try {
      if (capture_depth_) backend_.EndCapture();
    } catch (const Error&) {
      if (std::uncaught_exceptions() == 0) throw;  // Else the first error is the one to report.
    }
  }

 private:
  Backend& backend_;
  bool capture_depth_;
};

}  // namespace jebena
