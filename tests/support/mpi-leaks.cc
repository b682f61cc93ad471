// Part of nnet-fit in a build with AddressSanitizer. Open MPI leaks from modules that it has
// unloaded, which no suppression can name. A training without MPI is still checked.
#include <dlfcn.h>

extern "C" int __lsan_is_turned_off() {  // NOLINT(bugprone-reserved-identifier,readability-*)
  return dlopen("libjebena-mpi.so", RTLD_LAZY | RTLD_NOLOAD) != nullptr ? 1 : 0;
}
