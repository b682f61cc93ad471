// For what is remembered about a device between runs: where it is kept, and when it is out of date.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace jebena {

// $XDG_CACHE_HOME/jebena or ~/.cache/jebena, which may not exist. Nothing without a home.
std::optional<std::filesystem::path> CacheFolder();

// The name, size and time of the shared library that holds `address`. Unlike a version number, that
// changes with every build.
std::string LibraryStamp(const void* address);

template <class Result, class... Parameters>
std::string LibraryStamp(Result (*function)(Parameters...)) {
  return LibraryStamp(reinterpret_cast<const void*>(function));
}

}  // namespace jebena
