#pragma once

#include <map>
#include <string>
#include <string_view>

#include "cudamatrix/opencl/opencl-api.h"

namespace jebena::opencl {

// Builds `source` for one device, with -D NAME=value for each define. An error holds the build log.
//
// Building takes seconds, so the result is kept in $XDG_CACHE_HOME/jebena, or ~/.cache/jebena, for
// this device, driver, source and defines. A kept program that does not load is built again.
cl::Program BuildProgram(const cl::Context& context, const cl::Device& device,
                         std::string_view source, const std::map<std::string, int>& defines);

}  // namespace jebena::opencl
