#include "base/plug-in-loader.h"

#include <dlfcn.h>

#include <string>

#include "base/error.h"

namespace jebena {

// It is found beside this library, by the run path.
void* LoadPlugIn(std::string_view name, const char* symbol) {
  const std::string file = fmt::format("libjebena-{}.so", name);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (address != nullptr) return address;
  const std::string_view cause = dlerror();
  Require(!cause.starts_with(file), "this build leaves it out; ./configure says how to get it");
  throw Error("{}", cause);
}

}  // namespace jebena
