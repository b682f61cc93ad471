// Stands in for NVIDIA's profilers. A program that finds this library in NVTX_INJECTION64_PATH
// prints `push DOMAIN NAME` and `pop DOMAIN` on standard output, for each of its ranges.
#define NVTX_NO_IMPL

#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <cstring>

namespace {

// A domain's handle is a copy of its name, which lasts as long as the process.
nvtxDomainHandle_t CreateDomain(const char* name) {
  return reinterpret_cast<nvtxDomainHandle_t>(strdup(name));
}

const char* NameOf(nvtxDomainHandle_t domain) { return reinterpret_cast<const char*>(domain); }

int Push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  std::printf("push %s %s\n", NameOf(domain), event->message.ascii);
  return 0;
}

int Pop(nvtxDomainHandle_t domain) {
  std::printf("pop %s\n", NameOf(domain));
  return 0;
}

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable slots = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &slots, &size) == 0) return 0;
  *slots[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(CreateDomain);
  *slots[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(Push);
  *slots[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(Pop);
  return 1;
}
