// A plug-in is a library of ours with costly or optional dependencies, loaded when it is needed.
#pragma once

#include <string_view>

namespace jebena {

// Loads libjebena-NAME.so for good, and returns the address of `symbol` in it. Throws the cause if
// the build leaves it out, or if a library that it needs is not installed.
void* LoadPlugIn(std::string_view name, const char* symbol);

}  // namespace jebena
