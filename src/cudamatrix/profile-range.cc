#include "cudamatrix/profile-range.h"

#ifdef JEBENA_HAVE_NVTX

#include <nvtx3/nvToolsExt.h>

namespace jebena {
namespace {

nvtxDomainHandle_t Domain() {
  static nvtxDomainHandle_t domain = nvtxDomainCreateA("jebena");
  return domain;
}

}  // namespace

ProfileRange::ProfileRange(const char* name) {
  const nvtxEventAttributes_t event{.version = NVTX_VERSION,
                                    .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                    .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                    .message = {.ascii = name}};
  nvtxDomainRangePushEx(Domain(), &event);
}

ProfileRange::~ProfileRange() { nvtxDomainRangePop(Domain()); }

}  // namespace jebena

#else

jebena::ProfileRange::ProfileRange(const char* /*name*/) {}
jebena::ProfileRange::~ProfileRange() = default;

#endif
