#include "cudamatrix/device-cache.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include <cstdlib>

#include "base/error.h"
#include "base/text.h"

namespace jebena {

std::optional<std::filesystem::path> CacheFolder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') {
    return std::filesystem::path(cache) / "jebena";
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') {
    return std::filesystem::path(home) / ".cache" / "jebena";
  }
  return std::nullopt;
}

std::string LibraryStamp(const void* address) {
  Dl_info library{};
  JEBENA_CHECK(dladdr(address, &library) != 0);
  struct stat file {};
  if (stat(library.dli_fname, &file) != 0) throw SystemError(library.dli_fname);
  return fmt::format("{} {} {}.{:09}\n", BaseName(library.dli_fname), file.st_size,
                     file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

}  // namespace jebena
