#include "cudamatrix/profile-range.h"

#include <exception>

#include "cudamatrix/profiler.h"

#ifdef JEBENA_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace jebena {
namespace {

#ifdef JEBENA_HAVE_NVTX

nvtxDomainHandle_t Domain() {
  static nvtxDomainHandle_t domain = nvtxDomainCreateA("jebena");
  return domain;
}

void PushNvtxRange(const char* name) {
  const nvtxEventAttributes_t event{.version = NVTX_VERSION,
                                    .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                    .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                    .message = {.ascii = name}};
  nvtxDomainRangePushEx(Domain(), &event);
}

void PopNvtxRange() { nvtxDomainRangePop(Domain()); }

#else

void PushNvtxRange(const char* /*name*/) {}
void PopNvtxRange() {}

#endif

}  // namespace

ProfileRange::ProfileRange(Backend& backend, const char* name)
    : profiler_(backend.profiler()), name_(name) {
  if (profiler_ != nullptr) start_ = profiler_->WhenIdle();
  PushNvtxRange(name);
}

ProfileRange::~ProfileRange() noexcept(false) {
  PopNvtxRange();
  // Work that an error cut short is left out, so that a second error cannot meet the first.
  if (profiler_ != nullptr && std::uncaught_exceptions() == 0) profiler_->EndRange(name_, start_);
}

}  // namespace jebena
