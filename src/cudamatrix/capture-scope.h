#pragma once

#include <exception>

#include "cudamatrix/backend.h"

namespace jebena {

// Marks work that is likely to come again in much the same form, such as a forward pass. A back end
// may defer it until this object ends, and then launch it as a whole. Anything is allowed
// meanwhile, but a copy to or from the host splits the scope in two. So uploads belong before it,
// and downloads after.
class CaptureScope {
 public:
  // A profiler waits after each step, which leaves nothing to capture.
  explicit CaptureScope(Backend& backend)
      : backend_(backend), is_capturing_(backend.profiler() == nullptr) {
    if (is_capturing_) backend_.BeginCapture();
  }
  CaptureScope(const CaptureScope&) = delete;
  CaptureScope& operator=(const CaptureScope&) = delete;

  // The launch can fail.
  ~CaptureScope() noexcept(false) {
    try {
      if (is_capturing_) backend_.EndCapture();
    } catch (const Error&) {
      if (std::uncaught_exceptions() == 0) throw;  // Else the first error is the one to report.
    }
  }

 private:
  Backend& backend_;
  bool is_capturing_;
};

}  // namespace jebena
