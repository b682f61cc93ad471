// OpenCL 1.2, through Khronos's C++ bindings, whose objects release themselves.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <utility>

#include "base/error.h"

namespace jebena::opencl {

// Calls `function`, and turns a failed OpenCL call into an Error that names it and its status.
template <class Function>
decltype(auto) Checked(Function&& function) {
  try {
    return std::forward<Function>(function)();
  } catch (const cl::Error& error) {
    const bool is_memory =
        error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_INVALID_BUFFER_SIZE;
    throw Error("OpenCL: {} failed with status {}{}", error.what(), error.err(),
                is_memory ? "; the device has too little memory for this minibatch" : "");
  }
}

}  // namespace jebena::opencl
